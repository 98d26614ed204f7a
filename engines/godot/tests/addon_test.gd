extends "checks.gd"
## What the demo does not use of the add-on.

const WORLD := """
world: {space: host, bounds: {from: [0, 0], to: [1600, 900]}, player: {kind: porter}}
kinds:
  well: {}
  porter:
    fields: {thirsty: bool, load: number, mood: [calm, cross], motto: text, home: well, trust: int per porter}
entities:
  near: {kind: well, pos: [100.5, 40]}
  far: {kind: well, pos: [900, 700]}
  pia: {kind: porter}
actions:
  drink: {by: porter, with: {w: well}, goto: w, reach: 16, takes: host, effects: thirsty = false}
  leap: {by: porter, with: {to: position, times: 1..3}, playable: true, effects: [near.pos = to, load = times]}
goals:
  quench: {for: porter, want: not thirsty}
"""

var _session := TroupeSession.new()


func run() -> void:
	var folder := DirAccess.create_temp("troupe")
	folder.make_dir("inner")
	FileAccess.open(folder.get_current_dir().path_join("inner/w.yaml"), FileAccess.WRITE).store_string(WORLD)
	_session.world = folder.get_current_dir()
	_session.player_name = "Zoë"
	root.add_child(_session)
	await _session.started
	await _write_and_read()
	await _walk_in_two_dimensions()
	await _spawn_and_remove()
	await _refuse_a_damaged_save()
	_fail_to_start()
	_session.free()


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
	_session.host.ask_why("pia")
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


func _fail_to_start() -> void:
	var client := TroupeClient.new()
	client.host({"w.yaml": "entities: {a: {kind: ghost}}".to_utf8_buffer()})
	check_equal("a faulty world ends at once", client.poll(), TroupeClient.ENDED)
	check("and says why", "ghost" in client.event_text())
