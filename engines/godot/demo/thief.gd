extends CharacterBody3D
## The player's body.

const SPEED := 5.0
const GRAVITY := 20.0

@onready var agent: TroupeAgent = $Agent


func _physics_process(delta: float) -> void:
	var input := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	if get_viewport().gui_get_focus_owner():  # the arrows are picking a choice
		input = Vector2.ZERO
	velocity = Vector3(input.x * SPEED, velocity.y - GRAVITY * delta, input.y * SPEED)
	if input:
		rotation.y = atan2(-input.x, -input.y)
	move_and_slide()
