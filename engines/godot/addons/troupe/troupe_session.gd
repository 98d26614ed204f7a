class_name TroupeSession
extends Node
## A Troupe session, in this process or on a server, with the game as its host.
##
## In its physics frames it feeds the positions of its agents, lets time pass, and turns events
## into signals. All else is done through [member host] and [member player].

## The session can be read, for the first time or after a lost connection.
signal started
## It did not start, or is over.
signal ended(reason: String)
## An entity has no agent: it is new, or the session has just started or been loaded.
signal spawned(entity: int, kind: String)
## An entity is to walk to a place. Answer with the host's finish_step or fail_step.
signal walk_started(entity: int, step: int, to: Vector3, reach: float)
## An entity begins an action. The step is 0 unless the action takes the host's answer.
signal step_started(entity: int, step: int, action: String, with: Dictionary)
## A walk or an action is over. The outcome is "done", "fail" or "stop".
signal step_ended(entity: int, step: int, outcome: String)
## Any event of the world, as the protocol has it. While this is connected, every event is parsed.
signal world_event(event: Dictionary)
## A command of a Yarn script.
signal yarn_command(text: String, event: Dictionary)
## The answer to one of the host's commands, or to ask_why.
signal answered(id: int, ok: bool, text: String)
## The answer to [method save_game].
signal saved(bytes: PackedByteArray)
## A save has replaced the session, and the agents' bodies stand where it has them.
signal loaded
## The player hears a line.
signal line_said(line: Dictionary)
## The player's line is broken off.
signal line_cut(event: Dictionary)
## The player may choose. An offer without choices withdraws them.
signal choices_offered(offer: Dictionary)
## The player reads narration, or why a command was refused.
signal told(text: String)

## Seconds that an agent waits for its entity before it is warned of.
const PATIENCE := 2.0
const WORLD_ENTITY := 1

## The world's folder.
@export_dir var world := ""
## The host's link, as `troupe serve` prints it. If it is set, the session is that server's.
@export var server := "":
	set(link):
		if link != server and is_node_ready():
			_is_moving = true
			set_physics_process(true)
		server = link
## The name under which the local player joins. If it is empty, there is none.
@export var player_name := ""
## A tag such as "pt-BR". If it is empty, the world's first.
@export var language := ""
## For a session in this process: more options of troupe_host, such as seed, recording or listen.
@export var options := {}

## The game's client, which sees and may change everything.
var host := TroupeClient.new()
## The local player's client, which has only what that player perceives.
var player := TroupeClient.new()

var _known: Dictionary[int, bool] = {}  # the entities that the game knows of
var _agents: Dictionary[int, TroupeAgent] = {}
var _unbound: Dictionary[TroupeAgent, float] = {}  # the seconds that each has waited
var _orphans: Dictionary[TroupeAgent, bool] = {}  # whether each was told; only a load binds them again
var _steps: Dictionary[int, Array] = {}  # by entity: the one that runs
var _spawns: Dictionary[int, PendingSpawn] = {}  # by command
var _has_new_agents := false
var _is_moving := false
var _has_joined := false
var _load_command := 0
var _ticks_due := 0.0

# Of the agents whose positions are fed, in one order. The first is made anew when it is empty.
var _fed_entities := PackedInt32Array()
var _fed_positions := PackedVector3Array()
var _bodies_3d: Array[Node3D] = []
var _bodies_2d: Array[Node2D] = []


class PendingSpawn:
	signal answered(entity: int)


func _init() -> void:
	# After the game's own nodes, so that a frame's positions and sightings reach the world in the same tick.
	process_physics_priority = 100


func _enter_tree() -> void:
	add_to_group(&"troupe_sessions")
	get_tree().physics_frame.connect(_poll_if_paused)


func _exit_tree() -> void:
	get_tree().physics_frame.disconnect(_poll_if_paused)


func _ready() -> void:
	_open()


func _physics_process(delta: float) -> void:
	if _is_moving:
		_move()
	if not is_physics_processing():
		return
	if _has_new_agents:
		_bind_agents()
	if _has_joined and delta:
		_count_waiting(delta)
	# Only a tick's latest position counts, so in process they are gathered just before each tick.
	_ticks_due += delta * TroupeClient.TICKS_PER_SECOND
	var ticks := floorf(snappedf(_ticks_due, 1e-6))
	_ticks_due -= ticks
	if ticks or (server and delta):
		_feed_positions()
	host.advance(seconds_of(ticks))
	_take_hosts_events()
	_take_players_events()


## The files of a folder and of those in it, by their paths from there.
static func read_folder(folder: String, prefix := "") -> Dictionary:
	var files := {}
	for file in DirAccess.get_files_at(folder):
		files[prefix + file] = FileAccess.get_file_as_bytes(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		files.merge(read_folder(folder.path_join(inner), prefix + inner + "/"))
	return files


## Answered by [signal saved].
func save_game() -> void:
	_feed_positions()
	host.save_game()


## Answered by [signal loaded], or by a warning. Meanwhile no position is fed.
func load_game(bytes: PackedByteArray, accept_losses := false) -> void:
	_load_command = host.load_game(bytes, accept_losses)


## Await it for the new entity, or for 0 if it is refused.
func spawn(kind: String, fields := {}) -> int:
	var pending := PendingSpawn.new()
	_spawns[host.spawn(kind, fields)] = pending
	return await pending.answered


## Null if the entity has none.
func agent_of(entity: int) -> TroupeAgent:
	return _agents.get(entity)


## An agent calls this and the next two by itself.
func add_agent(agent: TroupeAgent) -> void:
	list_bodies_anew()
	if agent_of(agent.entity) != agent and agent not in _orphans:
		_unbound.get_or_add(agent, 0.0)
		_has_new_agents = true


func remove_agent(agent: TroupeAgent) -> void:
	list_bodies_anew()
	_unbound.erase(agent)
	_orphans.erase(agent)
	if agent_of(agent.entity) == agent:
		_agents.erase(agent.entity)
	agent.unbind()


func list_bodies_anew() -> void:
	_fed_entities.clear()


func _open() -> void:
	var has_files := not server and world != ""
	var files := read_folder(world) if has_files and DirAccess.dir_exists_absolute(world) else {}
	var problem := _find_problem(files)
	if problem:
		set_physics_process(false)
		_end.call_deferred(problem)  # the parent has yet to connect to `ended`
		return
	if server:
		host.connect_to(server, {language = language})
	else:
		host.host(files, options.merged({language = language}))
	if player_name:
		player.join(host, {name = player_name, language = language})


func _find_problem(files: Dictionary) -> String:
	if server:
		return "" if "host=" in server else "`server` lacks the host's key. Give the link that has `host=`."
	if not world:
		return "" if "world" in options or "resume" in options else "Set the session's `world` or `server`."
	if not DirAccess.dir_exists_absolute(world):
		return "The session's `world` is %s, but there is no such folder." % world
	if not files.keys().any(func(path): return path.get_extension() in ["yaml", "yml", "ron"]):
		return "%s has no world's files. An exported game needs *.yaml in its preset's filter." % world
	return ""


func _move() -> void:
	_is_moving = false
	_has_joined = false
	_forget_entities()
	choices_offered.emit({choices = []})
	for command: int in _spawns.keys():
		_answer_spawn(command, 0)
	player.close()
	host.close()
	_open()


func _end(reason: String) -> void:
	if not ended.has_connections():
		push_error(reason)
	set_physics_process(_is_moving)
	ended.emit(reason)


# PROCESS_MODE_ALWAYS would do, but the session's children would inherit it.
func _poll_if_paused() -> void:
	if is_physics_processing() and not can_process():
		_physics_process(0)


func _name_of(agent: TroupeAgent) -> String:
	return agent.entity_name if agent.entity_name else player_name


func _entity_of(agent: TroupeAgent) -> int:
	if agent.entity:
		return agent.entity if host.info(agent.entity) else 0
	return host.find(_name_of(agent))


func _count_waiting(delta: float) -> void:
	for agent in _unbound:
		var waited := _unbound[agent]
		_unbound[agent] = waited + delta
		if waited < PATIENCE and waited + delta >= PATIENCE:
			push_warning("%s %s" % [agent.get_path(), _why_unbound(agent)])


func _why_unbound(agent: TroupeAgent) -> String:
	var entity := _entity_of(agent)
	if entity in _agents:
		return "is not bound, as %s is the agent of `%s`." % [_agents[entity].get_path(), host.info(entity).name]
	if agent.entity:
		return "finds no entity with the id %d." % agent.entity
	if _name_of(agent):
		return "finds no entity named `%s`." % _name_of(agent)
	return "has no `entity_name`, and the session has no `player_name`."


func _list_bodies() -> void:
	_bodies_3d.clear()
	_bodies_2d.clear()
	var flat_entities := PackedInt32Array()
	for agent: TroupeAgent in _agents.values():
		if not agent.feeds_position or not agent.is_inside_tree():
			continue
		if agent.get_parent() is Node3D:
			_bodies_3d.append(agent.get_parent())
			_fed_entities.append(agent.entity)
		elif agent.get_parent() is Node2D:
			_bodies_2d.append(agent.get_parent())
			flat_entities.append(agent.entity)
	_fed_entities.append_array(flat_entities)
	_fed_positions.resize(_fed_entities.size())


func _feed_positions() -> void:
	if _load_command:
		return
	if _fed_entities.is_empty():
		_list_bodies()
	var positions := _fed_positions
	var index := 0
	for body in _bodies_3d:
		positions[index] = body.global_position
		index += 1
	for body in _bodies_2d:
		positions[index] = Vector3(body.global_position.x, body.global_position.y, 0)
		index += 1
	host.feed_positions(_fed_entities, positions)


# Here and below, a signal's handler may free any agent.
func _bind_agents() -> void:
	_has_new_agents = false
	for agent: Variant in _unbound.keys():
		var entity := _entity_of(agent) if is_instance_valid(agent) and agent in _unbound else 0
		if not entity or entity in _agents:
			continue
		_unbound.erase(agent)
		_agents[entity] = agent
		list_bodies_anew()
		agent.bind(entity)
		if entity in _steps and entity in _agents:
			_agents[entity].start_step.callv(_steps[entity])


# The player's agent waits instead, as a player joins again.
func _orphan(entity: int) -> TroupeAgent:
	if entity in _agents:
		_agents[entity].end_step("stop")
	var agent := agent_of(entity)
	if agent:
		remove_agent(agent)
		if _name_of(agent) == player_name:
			add_agent(agent)
		else:
			_orphans[agent] = true
	return agent


# Another session replaces this one. Agents that lose their entities by that have yet to be told.
func _forget_entities() -> void:
	_load_command = 0
	_steps.clear()
	_known.clear()
	for entity: int in _agents.keys():
		var agent := _orphan(entity)
		if agent and agent in _orphans:
			_orphans[agent] = false


func _meet_entities() -> void:
	for is_told in [false, true]:  # those that had their entities until now go first
		for agent: Variant in _orphans.keys():
			if is_instance_valid(agent) and _orphans.get(agent) == is_told:
				_restore(agent)
		_bind_agents()
	_compare_entities()


func _restore(agent: TroupeAgent) -> void:
	var entity := _entity_of(agent)
	if entity and entity not in _agents:
		_orphans.erase(agent)
		add_agent(agent)
	elif not _orphans[agent]:
		_orphans[agent] = true
		agent.removed.emit()


func _compare_entities() -> void:
	_follow_entities(_known.keys() + Array(host.entities()))


# Any of these may have come or gone.
func _follow_entities(entities: Array) -> void:
	var arrivals: Dictionary[int, String] = {}
	for entity: int in entities:
		var about := host.info(entity) if entity != WORLD_ENTITY else {}
		if about and host.find(about.name) == entity:
			if entity not in _known:
				_known[entity] = true
				arrivals[entity] = about.kind
		elif _known.erase(entity):
			var agent := _orphan(entity)
			if agent:
				agent.removed.emit()
	_bind_agents()
	for entity in arrivals:
		if entity not in _agents:
			spawned.emit(entity, arrivals[entity])
	_bind_agents()


func _take_changes() -> void:
	var come_or_gone := []
	for change: Array in host.take_changes():
		if not change[1]:
			come_or_gone.append(change[0])
		elif change[0] in _agents:
			_agents[change[0]].take_change(change[1])
	if come_or_gone or _unbound:
		_follow_entities(come_or_gone)


func _take_hosts_events() -> void:
	var is_followed := world_event.has_connections()
	var type := host.poll()
	while type != TroupeClient.NO_EVENT:
		if is_followed and type != TroupeClient.ACK and host.event_name():
			world_event.emit(_details(host))
		match type:
			TroupeClient.OTHER:
				if host.event_name() == "warning":
					push_warning(host.event_text())
			TroupeClient.START:
				_start_step()
			TroupeClient.FINISH:
				_end_step()
			TroupeClient.ACK, TroupeClient.WHY:
				_take_answer()
			TroupeClient.DELTA:
				_take_changes()
			TroupeClient.SAY:
				_say()
			TroupeClient.COMMAND:
				yarn_command.emit(host.event_text(), _details(host))
			_:
				_take_news_of_session(type)
		type = host.poll()


func _take_news_of_session(type: int) -> void:
	match type:
		TroupeClient.JOINED:
			if not _has_joined:
				_has_joined = true
				_meet_entities()
			started.emit()
		TroupeClient.SNAPSHOT:
			_compare_entities()
		TroupeClient.SAVED:
			saved.emit(host.event_bytes())
		TroupeClient.LOADED:
			_forget_entities()
			_meet_entities()
			loaded.emit()
		TroupeClient.ENDED:
			_end(host.event_text())


func _take_answer() -> void:
	var id := host.event_id()
	if not host.event_ok():
		push_warning(host.event_text())
		if id == _load_command:
			_load_command = 0
	if id in _spawns:
		_answer_spawn(id, host.event_number("entity_id"))
	if answered.has_connections():
		answered.emit(id, host.event_ok(), host.event_text())


func _answer_spawn(command: int, entity: int) -> void:
	var pending := _spawns[command]
	_spawns.erase(command)
	pending.answered.emit(entity)


static func _follows_steps(node: Node) -> bool:
	return node and (node.step_started.has_connections() or node.step_ended.has_connections())


func _start_step() -> void:
	var entity := host.event_actor()
	var step := host.event_id()
	var agent := agent_of(entity)
	if not step and not _follows_steps(self) and not _follows_steps(agent):
		return
	var walk: Variant = host.event_walk()
	var action := host.event_string("action")
	var with: Dictionary = {} if walk != null else JSON.parse_string(host.event_json("with"))
	_steps[entity] = [step, action, with, walk]
	if agent:
		agent.start_step(step, action, with, walk)
	if walk != null:
		walk_started.emit(entity, step, Vector3(walk.x, walk.y, walk.z), walk.w)
	else:
		step_started.emit(entity, step, action, with)


# An action can also fail before it has started.
func _end_step() -> void:
	var step := host.event_id()
	var entity := host.event_actor()
	if not step and (entity not in _steps or _steps[entity][0]):
		return
	var outcome := host.event_name()
	_steps.erase(entity)
	if entity in _agents:
		_agents[entity].end_step(outcome)
	step_ended.emit(entity, step, outcome)


func _say() -> void:
	var agent: TroupeAgent = _agents.get(host.event_actor())
	if agent:
		agent.said.emit(host.event_text(), seconds_of(host.event_number("ticks")))


func _take_players_events() -> void:
	var type := player.poll()
	while type != TroupeClient.NO_EVENT:
		match type:
			TroupeClient.SAY:
				line_said.emit(_details(player))
			TroupeClient.CUT:
				line_cut.emit(_details(player))
			TroupeClient.CHOICES:
				choices_offered.emit(_details(player))
			TroupeClient.TELL:
				told.emit(player.event_text())
			TroupeClient.ACK:
				if not player.event_ok():
					told.emit(player.event_text())
			TroupeClient.ENDED:
				push_warning("%s has left: %s" % [player_name, player.event_text()])
		type = player.poll()


static func seconds_of(ticks: float) -> float:
	return ticks / TroupeClient.TICKS_PER_SECOND


static func _details(client: TroupeClient) -> Dictionary:
	return JSON.parse_string(client.event_json())
