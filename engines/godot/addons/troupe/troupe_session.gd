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
## An entity is to walk to a place. Answer with the host's finish_step or fail_step.
signal walk_started(entity: int, step: int, to: Vector3, reach: float)
## An entity begins an action. The step is 0 unless the action takes the host's answer.
signal step_started(entity: int, step: int, action: String, with: Dictionary)
## A step that was the host's is over. The outcome is "done", "fail" or "stop".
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

## The world's folder.
@export_dir var world := ""
## The host's link, as `troupe serve` prints it. If it is set, the session is that server's.
@export var server := ""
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

var _agents: Dictionary[int, TroupeAgent] = {}
var _agents_by_name: Dictionary[String, TroupeAgent] = {}
var _unbound: Array[TroupeAgent] = []
var _waiting_steps: Dictionary[int, Array] = {}  # by entity: the latest that the host must answer
var _has_new_agents := false
var _load_command := 0
var _ticks_due := 0.0

# Of the agents whose positions are fed, in one order. The first is made anew when it is empty.
var _fed_entities := PackedInt32Array()
var _fed_positions := PackedVector3Array()
var _bodies_3d: Array[Node3D] = []
var _bodies_2d: Array[Node2D] = []


func _enter_tree() -> void:
	add_to_group(&"troupe_sessions")


func _ready() -> void:
	if server:
		host.connect_to(server, {language = language})
	else:
		host.host(read_folder(world), options.merged({language = language}))
	if player_name:
		player.join(host, {name = player_name, language = language})


func _physics_process(delta: float) -> void:
	if _has_new_agents:
		_bind_agents()
	# Only a tick's latest position counts, so in process they are gathered just before each tick.
	_ticks_due += delta * TroupeClient.TICKS_PER_SECOND
	var ticks := floorf(snappedf(_ticks_due, 1e-6))
	_ticks_due -= ticks
	if (ticks or server) and not _load_command:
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


## Null if the entity has none.
func agent_of(entity: int) -> TroupeAgent:
	return _agents.get(entity)


## An agent calls this and the next by itself.
func add_agent(agent: TroupeAgent) -> void:
	_unbound.append(agent)
	_has_new_agents = true


func remove_agent(agent: TroupeAgent) -> void:
	_unbound.erase(agent)
	if _agents.erase(agent.entity):
		_agents_by_name.erase(_name_of(agent))
	_fed_entities.clear()
	agent.entity = 0
	agent.step = 0


func _name_of(agent: TroupeAgent) -> String:
	return agent.entity_name if agent.entity_name else player_name


func _list_bodies() -> void:
	_bodies_3d.clear()
	_bodies_2d.clear()
	var flat_entities := PackedInt32Array()
	for agent: TroupeAgent in _agents.values():
		if agent.feeds_position and agent.get_parent() is Node3D:
			_bodies_3d.append(agent.get_parent())
			_fed_entities.append(agent.entity)
		elif agent.feeds_position and agent.get_parent() is Node2D:
			_bodies_2d.append(agent.get_parent())
			flat_entities.append(agent.entity)
	_fed_entities.append_array(flat_entities)
	_fed_positions.resize(_fed_entities.size())


func _feed_positions() -> void:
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
	host.set_positions(_fed_entities, positions)


func _bind_agents() -> void:
	var agents := _unbound
	_unbound = []
	_has_new_agents = false
	for agent in agents:
		var entity := host.find(_name_of(agent))
		if not entity:
			_unbound.append(agent)
			continue
		_agents[entity] = agent
		_agents_by_name[_name_of(agent)] = agent
		_fed_entities.clear()
		agent.bind(entity)
		if entity in _waiting_steps:
			agent.start_step.callv(_waiting_steps[entity])


func _unbind(agent: TroupeAgent) -> void:
	agent.end_step("stop")
	remove_agent(agent)
	add_agent(agent)


func _take_hosts_events() -> void:
	var is_followed := world_event.has_connections()
	var type := host.poll()
	while type != TroupeClient.NO_EVENT:
		if is_followed and type != TroupeClient.ACK and host.event_name():
			world_event.emit(_details(host))
		match type:
			TroupeClient.OTHER:
				_take_other_event()
			TroupeClient.START:
				_start_step()
			TroupeClient.FINISH:
				_end_step()
			TroupeClient.ACK, TroupeClient.WHY:
				_take_answer()
			TroupeClient.DELTA:
				if _unbound:
					_bind_agents()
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
			_bind_agents()
			started.emit()
		TroupeClient.SNAPSHOT:
			_bind_agents()
		TroupeClient.SAVED:
			saved.emit(host.event_bytes())
		TroupeClient.LOADED:
			_load_command = 0
			_waiting_steps.clear()
			for agent: TroupeAgent in _agents.values():
				_unbind(agent)
			_bind_agents()
			loaded.emit()
		TroupeClient.ENDED:
			if not ended.has_connections():
				push_error(host.event_text())
			set_physics_process(false)
			ended.emit(host.event_text())


func _take_other_event() -> void:
	match host.event_name():
		"warning":
			push_warning(host.event_text())
		"remove":
			var agent: TroupeAgent = _agents_by_name.get(host.event_string("entity"))
			if agent:
				_unbind(agent)
				agent.removed.emit()


func _take_answer() -> void:
	var id := host.event_id()
	if id == _load_command and not host.event_ok():
		_load_command = 0
		push_warning(host.event_text())
	if answered.has_connections():
		answered.emit(id, host.event_ok(), host.event_text())


func _start_step() -> void:
	var entity := host.event_actor()
	var step := host.event_id()
	var agent: TroupeAgent = _agents.get(entity)
	var is_wanted := step_started.has_connections() or (agent and agent.step_started.has_connections())
	if not step and not is_wanted:
		return
	var walk: Variant = host.event_walk()
	var action := host.event_string("action")
	var with: Dictionary = {} if walk != null else JSON.parse_string(host.event_json("with"))
	if step:
		_waiting_steps[entity] = [step, action, with, walk]
	if agent:
		agent.start_step(step, action, with, walk)
	if walk != null:
		walk_started.emit(entity, step, Vector3(walk.x, walk.y, walk.z), walk.w)
	else:
		step_started.emit(entity, step, action, with)


func _end_step() -> void:
	var step := host.event_id()
	if not step:
		return
	var entity := host.event_actor()
	var outcome := host.event_name()
	_waiting_steps.erase(entity)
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
