extends Node3D
## A guard's legs and eyes. Troupe decides where they go, and what the guard makes of what it sees.

const SIGHT := 10.0
const HALF_VIEW := deg_to_rad(48)
const EYES := Vector3(0, 1.3, 0)
const WALLS := 1
const LOOK_AROUND_SECONDS := 1.6
const SPEEDS := {patrol = 1.8, investigate = 3.2, search = 2.8, chase = 4.0}
const COLORS := {
	patrol = Color("ffe9a8"),
	investigate = Color("ffb347"),
	search = Color("ffb347"),
	chase = Color("ff5a4f"),
}

@export var thief: Node3D

var sees_thief := false

var _reach := 0.0
var _is_walking := false
var _looking_left := 0.0

@onready var agent: TroupeAgent = $Agent
@onready var _navigation: NavigationAgent3D = $Navigation
@onready var _view: MeshInstance3D = $View
@onready var _ghost: Node3D = $Ghost


func _ready() -> void:
	agent.walk_started.connect(_set_out)
	agent.step_started.connect(_begin_action)
	agent.step_ended.connect(_halt)


func _physics_process(delta: float) -> void:
	if not agent.entity:
		return
	if _is_walking:
		_walk(delta)
	elif _looking_left > 0:
		_look_around(delta)
	sees_thief = _can_see(thief.global_position + EYES)
	agent.set_sight(thief.agent, sees_thief)


func _process(_delta: float) -> void:
	var color: Color = COLORS.get(doing(), COLORS.patrol)
	$Label.text = "%s: %s" % [name, doing()]
	$Label.modulate = color
	_ghost.visible = _is_walking and doing() == "chase" and not sees_thief
	_draw_view(color)


func doing() -> String:
	var action: Variant = agent.get_value("doing") if agent.entity else null
	return action if action else "watch"


func _set_out(to: Vector3, reach: float) -> void:
	_navigation.target_position = to
	_ghost.global_position = to
	_reach = reach
	_is_walking = true


func _begin_action(_action: String, _with: Dictionary) -> void:
	_looking_left = LOOK_AROUND_SECONDS if agent.step else 0.0


func _halt(_outcome: String) -> void:
	_is_walking = false
	_looking_left = 0


func _walk(delta: float) -> void:
	var next := _navigation.get_next_path_position()
	if _navigation.get_current_navigation_path().is_empty():
		return  # the mesh is not ready yet
	var left := global_position.distance_to(_navigation.target_position)
	if left <= _reach or _navigation.is_navigation_finished():
		_is_walking = false
		if left <= _reach + 1:
			agent.finish()
		else:
			agent.fail("the navigation mesh does not lead there")
		return
	var heading := next - global_position
	rotation.y = rotate_toward(rotation.y, atan2(-heading.x, -heading.z), 7 * delta)
	global_position = global_position.move_toward(next, SPEEDS.get(doing(), SPEEDS.patrol) * delta)


func _look_around(delta: float) -> void:
	_looking_left -= delta
	rotation.y += 2.2 * cos(TAU * _looking_left / LOOK_AROUND_SECONDS) * delta
	if _looking_left <= 0:
		agent.finish()


func _can_see(point: Vector3) -> bool:
	var ray := point - global_position - EYES
	var is_in_view := ray.length() < 1.5 or ray.angle_to(-global_basis.z) < HALF_VIEW
	return ray.length() < SIGHT and is_in_view and _clear_part(ray) == 1


## The share of a ray from the eyes that no wall stops.
func _clear_part(ray: Vector3) -> float:
	var from := global_position + EYES
	var query := PhysicsRayQueryParameters3D.create(from, from + ray, WALLS)
	var hit := get_world_3d().direct_space_state.intersect_ray(query)
	return from.distance_to(hit.position) / ray.length() if hit else 1.0


func _draw_view(color: Color) -> void:
	const RAYS := 48
	var mesh: ImmediateMesh = _view.mesh
	mesh.clear_surfaces()
	mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
	for index in RAYS + 1:
		var angle := lerpf(-HALF_VIEW, HALF_VIEW, float(index) / RAYS)
		var ray := Vector3.FORWARD.rotated(Vector3.UP, angle) * SIGHT
		var part := _clear_part(global_basis * ray)
		mesh.surface_set_color(Color(color, 0.5))
		mesh.surface_add_vertex(Vector3.ZERO)
		mesh.surface_set_color(Color(color, 0.5 - 0.42 * part))
		mesh.surface_add_vertex(ray * part)
	mesh.surface_end()
