class_name TroupeAgent
extends Node
## Ties its parent, a Node3D or a Node2D, to an entity of the session.
##
## The parent is put where the entity is when the two meet, and whenever the world moves it.
## In between, the parent's position is the entity's, unless that is `at` something.

## The entity is there, and can be read. This comes again after loading.
signal bound
## The entity has been removed, or the loaded save does not have it.
signal removed
## A field has changed, other than by the feed. The value is null for a set or table.
signal changed(field: String, value: Variant)
## Walk to within reach of that place, and call [method finish] or [method fail].
signal walk_started(to: Vector3, reach: float)
## An action begins. If it takes the host's answer, [member step] is set.
signal step_started(action: String, with: Dictionary)
## Stop walking, or animating that step. The outcome is "done", "fail" or "stop".
signal step_ended(outcome: String)
## It speaks a line, whoever hears that.
signal said(text: String, seconds: float)

## The entity's name. If it is empty and [member entity] is not set, the session's player.
@export var entity_name := ""
## Whether the parent's position is fed to the session.
@export var feeds_position := true:
	set(value):
		feeds_position = value
		if _is_added():
			session.add_agent(self)
## If it is not set, the first in the tree.
@export var session: TroupeSession

## The entity's id, or 0 while there is none. Setting it ties the agent to that entity.
var entity: int:
	get:
		return _entity
	set(id):
		var was_added := _is_added()
		if was_added:
			session.remove_agent(self)
		_entity = id
		if was_added:
			session.add_agent(self)
## The step that waits for [method finish] or [method fail], or 0.
var step := 0

var _entity := 0
var _has_step := false  # also after the answer, until the step has ended


func _ready() -> void:
	if not is_instance_valid(session):
		session = get_tree().get_first_node_in_group(&"troupe_sessions")
	if session:
		session.add_agent(self)
	else:
		push_error("%s finds no TroupeSession in the tree." % get_path())


# `reparent` leaves the tree too, so the entity is let go only if the agent stays out.
func _exit_tree() -> void:
	if is_instance_valid(session):
		session.list_bodies_anew()
	_leave_if_outside.call_deferred()
	request_ready()


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and is_instance_valid(session):
		session.remove_agent(self)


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


## The session calls this and the next four.
func bind(id: int) -> void:
	if _entity:  # the game gave the id, and only a name outlasts a load
		entity_name = session.host.info(id).name
	_entity = id
	_place_body()
	bound.emit()


func unbind() -> void:
	_entity = 0
	step = 0
	_has_step = false


func take_change(field: String) -> void:
	if field == "pos":
		_place_body()
	if changed.has_connections():
		changed.emit(field, get_value(field))


func start_step(id: int, action: String, with: Dictionary, walk: Variant) -> void:
	step = id
	_has_step = true
	if walk != null:
		walk_started.emit(Vector3(walk.x, walk.y, walk.z), walk.w)
	else:
		step_started.emit(action, with)


func end_step(outcome: String) -> void:
	if _has_step:
		step = 0
		_has_step = false
		step_ended.emit(outcome)


func _is_added() -> bool:
	return is_inside_tree() and is_instance_valid(session)


func _leave_if_outside() -> void:
	if not is_inside_tree() and is_instance_valid(session):
		session.remove_agent(self)


func _place_body() -> void:
	var place: Variant = get_value("pos")
	if place == null or not is_inside_tree():
		return
	if get_parent() is Node3D:
		get_parent().global_position = place
	elif get_parent() is Node2D:
		get_parent().global_position = Vector2(place.x, place.y)
