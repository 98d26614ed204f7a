class_name TroupeAgent
extends Node
## Ties its parent, a Node3D or a Node2D, to an entity of the session.
##
## If the entity has a position when the two meet, as after loading, the parent is put there.
## From then on, the parent's position is the entity's.

## The entity is there, and can be read. This comes again after loading.
signal bound
## The entity has been removed.
signal removed
## Walk to within reach of that place, and call [method finish] or [method fail].
signal walk_started(to: Vector3, reach: float)
## An action begins. If it takes the host's answer, [member step] is set.
signal step_started(action: String, with: Dictionary)
## Stop walking, or animating that step. The outcome is "done", "fail" or "stop".
signal step_ended(outcome: String)
## It speaks a line, whoever hears that.
signal said(text: String, seconds: float)

## The entity's name. If it is empty, the session's player.
@export var entity_name := ""
## Turn it off, before the agent enters the tree, for one that may be carried or has no place.
@export var feeds_position := true
## If it is not set, the first in the tree.
@export var session: TroupeSession

## The entity's id, or 0 while there is none.
var entity := 0
## The step that waits for [method finish] or [method fail], or 0.
var step := 0

var _has_step := false  # also after the answer, until the step has ended


func _ready() -> void:
	if not session:
		session = get_tree().get_first_node_in_group(&"troupe_sessions")
	if session:
		session.add_agent(self)
	else:
		push_error("%s finds no TroupeSession in the tree." % get_path())


func _exit_tree() -> void:
	if is_instance_valid(session):
		session.remove_agent(self)
	request_ready()


## Does nothing if no step waits, as does [method fail].
func finish() -> void:
	if step:
		session.host.finish_step(step)
	step = 0


## `stuck` and `why` show the reason.
func fail(reason: String) -> void:
	if step:
		session.host.fail_step(step, reason)
	step = 0


func get_value(field: String) -> Variant:
	return session.host.get_value(entity, field)


func set_value(field: String, value: Variant) -> void:
	session.host.set_value(entity, field, value)


## For an entity with `sight: host`.
func set_sight(target: TroupeAgent, sees: bool) -> void:
	if entity and target.entity:
		session.host.set_sight(entity, target.entity, sees)


## A negative cost says that there is no way, and 0 brings the straight line back.
func set_way_cost(target: TroupeAgent, cost: float) -> void:
	if entity and target.entity:
		session.host.set_way_cost(entity, target.entity, cost)


## The session calls this and the next two.
func bind(id: int) -> void:
	entity = id
	var place: Variant = get_value("pos")
	if place != null and get_parent() is Node3D:
		get_parent().global_position = place
	elif place != null and get_parent() is Node2D:
		get_parent().global_position = Vector2(place.x, place.y)
	bound.emit()


func start_step(id: int, action: String, with: Dictionary, walk: Variant) -> void:
	step = id
	_has_step = id != 0
	if walk != null:
		walk_started.emit(Vector3(walk.x, walk.y, walk.z), walk.w)
	else:
		step_started.emit(action, with)


func end_step(outcome: String) -> void:
	if _has_step:
		step = 0
		_has_step = false
		step_ended.emit(outcome)
