extends Label3D
## Shows what an agent says, above its head.

@export var agent: TroupeAgent

var _seconds_left := 0.0


func _ready() -> void:
	agent.said.connect(_show_line)


func _physics_process(delta: float) -> void:
	_seconds_left -= delta
	visible = _seconds_left > 0


func _show_line(line: String, seconds: float) -> void:
	text = "“%s”" % line
	_seconds_left = seconds
