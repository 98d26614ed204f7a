extends "checks.gd"
## What the demo does not use of the add-on.

const WORLD := """
world: {space: host, bounds: {from: [0, 0], to: [1600, 900]}, player: {kind: porter}}
kinds:
  well: {}
  jug: {}
  porter:
    fields: {thirsty: bool, load: number, mood: [calm, cross], motto: text, home: well, trust: int per porter}
entities:
  near: {kind: well, pos: [100.5, 40]}
  far: {kind: well, pos: [900, 700]}
  pia: {kind: porter}
  jug: {kind: jug, pos: [300, 100]}
actions:
  drink: {by: porter, with: {w: well}, goto: w, reach: 16, takes: host, effects: thirsty = false}
  leap: {by: porter, with: {to: position, times: 1..3}, playable: true, effects: [near.pos = to, load = times]}
  rest: {by: porter, needs: load = 9, takes: 1s, effects: load = 0}
goals:
  recover: {for: porter, when: load = 9, want: load = 0}
  quench: {for: porter, want: not thirsty}
"""

var _session := TroupeSession.new()
var _warnings := Warnings.new()
var _spawned := []


class Warnings:
	extends Logger
	var text := ""

	func _log_error(_function, _file, _line, code, rationale, _notifies, _type, _backtraces) -> void:
		text += code + rationale + "\n"


func run() -> void:
	var folder := DirAccess.create_temp("troupe")
	folder.make_dir("inner")
	FileAccess.open(folder.get_current_dir().path_join("inner/w.yaml"), FileAccess.WRITE).store_string(WORLD)
	_session.world = folder.get_current_dir()
	_session.player_name = "Zoë"
	_session.spawned.connect(func(entity, _kind): _spawned.append(_session.host.info(entity).name))
	OS.add_logger(_warnings)
	root.add_child(_session)
	await _session.started
	check_equal("entities without agents are told of at the start", _spawned, ["near", "far", "pia", "jug"])
	await _write_and_read()
	await _walk_in_two_dimensions()
	await _spawn_and_remove()
	await _refuse_a_damaged_save()
	await _save_while_paused()
	await _load_other_entities()
	await _reparent_a_walker()
	await _carry_and_teleport()
	await _end_a_timed_action()
	await _warn_of_mistakes()
	await _move_to_a_server()
	_fail_to_start()
	await _refuse_wrong_settings()
	_session.free()
	OS.remove_logger(_warnings)


func _add_agent(entity_name: String, place: Vector2) -> TroupeAgent:
	var body := Node2D.new()
	var agent := TroupeAgent.new()
	body.position = place
	agent.entity_name = entity_name
	body.add_child(agent)
	root.add_child(body)
	return agent


func _write_and_read() -> void:
	var host := _session.host
	var pia := host.find("pia")
	var values := {load = 2.5, mood = "cross", motto = "Grüß 世界", home = host.find("far"), pos = Vector3(3.5, 4, 0)}
	for field: String in values:
		host.set_value(pia, field, values[field])
	host.set_member(pia, "trust", pia, -7)
	await wait(0.2)
	for field: String in values:
		check_equal("`%s` is read as it was written" % field, host.get_value(pia, field), values[field])
	check_equal("so is a table", host.get_members(pia, "trust"), {pia: -7})
	check_equal("entities are listed by kind", host.entities("well").size(), 2)
	check_equal("and described", host.info(pia).kind, "porter")
	_session.player.do_action("leap", {to = Vector2(120.5, 40), times = 2})
	await wait(0.3)
	check_equal("an action takes a vector", host.get_value(host.find("near"), "pos"), Vector3(120.5, 40, 0))


func _walk_in_two_dimensions() -> void:
	var pia := _add_agent("pia", Vector2.ZERO)
	var far := _add_agent("far", Vector2.ZERO)
	var events := []
	_session.world_event.connect(events.append)
	await far.bound
	check_equal("a body is put where its entity is", far.get_parent().position, Vector2(900, 700))
	pia.set_value("thirsty", true)
	check_equal("a walk leads to the nearer well", await pia.walk_started, [Vector3(120.5, 40, 0), 16.0])
	pia.set_way_cost(far, 5)
	pia.fail("the gate is shut")
	check_equal("it can fail", await pia.step_ended, "fail")
	check("with its reason", events.any(func(event): return event.get("reason") == "the gate is shut"))
	check_equal("the other way is taken", (await pia.walk_started)[0], Vector3(900, 700, 0))
	pia.get_parent().position = Vector2(890, 700)
	pia.finish()
	check_equal("the action follows", await pia.step_started, ["drink", {"w": "far"}])
	check_equal("the body's position is fed", pia.get_value("pos"), Vector3(890, 700, 0))
	pia.finish()
	await check_soon("and its effects apply", func(): return not pia.get_value("thirsty"))
	_session.host.ask_why(pia.entity)
	var answer := [0, false, ""]
	while "pia" not in answer[2]:
		answer = await _session.answered
	check("`why` is answered", answer[1])


func _spawn_and_remove() -> void:
	_session.host.spawn("porter", {pos = Vector2(50, 60), thirsty = true})
	await _session.walk_started
	var late := _add_agent("porter_1", Vector2.ZERO)
	await late.walk_started
	check_equal("an agent that comes late gets the waiting step", late.get_parent().position, Vector2(50, 60))
	_session.host.remove(late.entity)
	await late.removed
	check_equal("a removed entity leaves its agent", [late.entity, late.step], [0, 0])
	late.get_parent().queue_free()


func _refuse_a_damaged_save() -> void:
	var pia := _session.agent_of(_session.host.find("pia"))
	_session.load_game("no save".to_utf8_buffer())
	pia.get_parent().position = Vector2(7, 8)
	await check_soon("feeding goes on after a refused load", func(): return pia.get_value("pos") == Vector3(7, 8, 0))


func _agent_named(entity_name: String) -> TroupeAgent:
	return _session.agent_of(_session.host.find(entity_name))


func _save() -> PackedByteArray:
	_session.save_game()
	return await _session.saved


func _load(bytes: PackedByteArray) -> void:
	_session.load_game(bytes)
	await _session.loaded


func _save_while_paused() -> void:
	var pia := _agent_named("pia")
	var tick: int = _session.host.status().tick
	paused = true
	pia.get_parent().position = Vector2(900, 50)
	var bytes := await _save()
	pia.get_parent().position = Vector2(1, 1)
	await _load(bytes)
	await wait(0.3)
	check_equal("a paused game saves and loads, and no time passes", _session.host.status().tick, tick)
	paused = false
	await wait(0.3)
	check_equal("a body is loaded where it stood last", pia.get_parent().position, Vector2(900, 50))


func _load_other_entities() -> void:
	var without := await _save()
	var entity := await _session.spawn("jug", {pos = Vector2(5, 6)})
	var entity_name: String = _session.host.info(entity).name
	check_equal("a spawn gives its entity, and is told of", _spawned[-1], entity_name)
	var ghost := _add_agent("", Vector2.ZERO)
	ghost.entity = entity
	await ghost.bound
	check_equal("an agent binds by id", [ghost.entity_name, ghost.get_parent().position], [entity_name, Vector2(5, 6)])
	var with := await _save()
	var removals := []
	ghost.removed.connect(removals.append.bind(true))
	await _load(without)
	check_equal("a load removes what it does not have", removals.size(), 1)
	await _session.spawn("jug")
	await wait(0.2)
	check("its agent takes no namesake", _session.host.find(entity_name) and not ghost.entity)
	await _load(with)
	check_equal("but a load brings its entity back", ghost.entity, entity)
	ghost.get_parent().free()
	_spawned.clear()
	await _load(with)
	check("a load tells of entities without agents", entity_name in _spawned and "pia" not in _spawned)


func _reparent_a_walker() -> void:
	var pia := _agent_named("pia")
	pia.set_value("thirsty", true)
	await pia.walk_started
	var step := pia.step
	var repeats := []
	pia.bound.connect(repeats.append.bind(true))
	pia.get_parent().reparent(_session)
	pia.get_parent().position = Vector2(800, 500)
	await wait(0.2)
	check_equal("a new parent changes nothing", [repeats, pia.step, pia.get_value("pos")], [[], step, Vector3(800, 500, 0)])
	pia.set_value("thirsty", false)
	await pia.step_ended


func _carry_and_teleport() -> void:
	var pia := _agent_named("pia")
	var jug := _add_agent("jug", Vector2.ZERO)
	var body: Node2D = jug.get_parent()
	var changes := []
	jug.changed.connect(func(field, value): changes.append([field, value]))
	await jug.bound
	for frame in 30:
		body.position.x += 1.013
		await physics_frame
	check("the feed neither rounds the body nor counts as a change", not changes and body.position.x > 330.38)
	jug.set_value("at", pia.entity)
	for frame in 30:
		body.position.x += 1
		await physics_frame
	check_equal("what is carried is not fed", jug.get_value("at"), pia.entity)
	check("its agent is told", ["at", pia.entity] in changes)
	for place in [Vector2(700, 400), Vector2(701, 400)]:
		_session.host.command("set jug.pos = [%d, %d]" % [place.x, place.y])
		await wait(0.3)
		check_equal("the world moves the body", body.position, place)
	jug.feeds_position = false
	body.position = Vector2(9, 9)
	await wait(0.2)
	check_equal("feeding can be turned off", jug.get_value("pos"), Vector3(701, 400, 0))
	jug.feeds_position = true
	await check_soon("and on", func(): return jug.get_value("pos") == Vector3(9, 9, 0))


func _end_a_timed_action() -> void:
	var pia := _agent_named("pia")
	pia.set_value("load", 9)
	check_equal("a timed action starts", (await pia.step_started)[0], "rest")
	check_equal("and ends", await pia.step_ended, "done")


func _warn_of_mistakes() -> void:
	var strays := [_add_agent("Pia", Vector2.ZERO), _add_agent("pia", Vector2.ZERO)]
	_agent_named("pia").get_value("thursty")
	check_equal("a refused spawn gives 0", await _session.spawn("portr"), 0)
	await wait(TroupeSession.PATIENCE + 0.1)
	for part in ["no entity named `Pia`", "is the agent of `pia`", "no stored field `thursty`", "portr"]:
		check("a warning says: " + part, part in _warnings.text)
	for stray: TroupeAgent in strays:
		stray.get_parent().free()


func _move_to_a_server() -> void:
	var server := TroupeClient.new()
	server.host({"w.yaml": WORLD.to_utf8_buffer()}, {listen = "127.0.0.1:0"})
	var serve := func():
		OS.delay_msec(1)
		server.advance(1.0 / 60)
		while server.poll() != TroupeClient.NO_EVENT:
			pass
	serve.call()
	physics_frame.connect(serve)
	var jug := _agent_named("jug")
	var body: Node2D = jug.get_parent()
	_session.server = server.link(TroupeClient.HOST)
	await _session.started
	check_equal("setting `server` moves the session there", body.position, Vector2(300, 100))
	for frame in 30:
		body.position.x += 2
		await physics_frame
	await check_soon("which is fed", func(): return server.get_value(jug.entity, "pos") == Vector3(360, 100, 0))
	server.command("set jug.pos = [20, 30]")
	await check_soon("and moves the body", func(): return body.position == Vector2(20, 30))
	physics_frame.disconnect(serve)
	_session.set_physics_process(false)


func _refuse_wrong_settings() -> void:
	var empty := DirAccess.create_temp("troupe_empty")
	var cases := [
		["world", "res://nowhere", "no such folder"],
		["world", empty.get_current_dir(), "no world's files"],
		["server", _session.server.get_slice("host=", 0), "host's key"],
	]
	for case: Array in cases:
		var session := TroupeSession.new()
		session.set(case[0], case[1])
		root.add_child(session)
		check("a session ends with: " + case[2], case[2] in await session.ended)
		session.queue_free()


func _fail_to_start() -> void:
	var client := TroupeClient.new()
	client.host({"w.yaml": "entities: {a: {kind: ghost}}".to_utf8_buffer()})
	check_equal("a faulty world ends at once", client.poll(), TroupeClient.ENDED)
	check("and says why", "ghost" in client.event_text())
