extends SceneTree
## What a session in Godot's process costs a frame, with 1,000 NPCs whose positions a script feeds
## 60 times a second. Run it with `scripts/engines/godot bench`.
##
## A script can read only the wall clock. So the same play is run several times, and each frame
## counts with its shortest time, which leaves out what other programs took.

const NPCS := 1000
const FRAME := 1.0 / 60
const FRAMES := 900
const RUNS := 6
const WORLD := """
world: {space: host, bounds: {from: [0, 0, 0], to: [200, 20, 200]}}
kinds: {guard: {fields: {rounds: int}}}
entities: {guard: {kind: guard, count: 1000, pos: [100, 10, 100]}}
actions: {patrol: {by: guard, goto: '[random(200), 0.5, random(200)]', effects: rounds += 1}}
goals: {watch: {for: guard, do: patrol, cooldown: 0s}}
"""

var _folder := DirAccess.create_temp("troupe")
var _positions := PackedVector3Array()
var _frame := 0
var _due: Dictionary[int, Array] = {}  # by frame: what ends a walk then


func _initialize() -> void:
	await process_frame
	FileAccess.open(_folder.get_current_dir().path_join("w.yaml"), FileAccess.WRITE).store_string(WORLD)
	print("| NPCs | through | frame, mean, ms | worst |\n|--:|---|--:|--:|")
	_measure("`TroupeClient`, with packed arrays", _play_with_arrays)
	_measure("a `TroupeAgent` on each Node3D", _play_with_nodes)
	print("| target | | 0.3 | 2 |")
	quit()


func _measure(way: String, play: Callable) -> void:
	var least := PackedInt64Array()
	for run in RUNS:
		_frame = 0
		_due.clear()
		var times: PackedInt64Array = play.call()
		for frame in least.size():
			times[frame] = mini(times[frame], least[frame])
		least = times
	var times := Array(least)
	var mean: float = times.reduce(func(sum, time): return sum + time) / float(FRAMES)
	print("| %d | %s | %.3f | %.2f |" % [NPCS, way, mean / 1000, times.max() / 1000.0])


## Each walks round a circle of its own, over hilly ground, at 2 units a second.
func _move() -> void:
	_frame += 1
	_positions.resize(NPCS)
	for index in NPCS:
		var angle := index + _frame * FRAME * 2 / 15
		var x := 20 + index * 37 % 160 + 15 * cos(angle)
		var z := 20 + index * 91 % 160 + 15 * sin(angle)
		_positions[index] = Vector3(x, 10 + 3 * sin(x / 20) * cos(z / 20), z)


## A walk lasts from 2 to 12 seconds.
func _end_later(step: int, ending: Variant) -> void:
	_due.get_or_add(_frame + 120 + step * 7919 % 600, []).append(ending)


func _take_events(host: TroupeClient) -> void:
	var type := host.poll()
	while type != TroupeClient.NO_EVENT:
		if type == TroupeClient.START and host.event_walk() != null:
			_end_later(host.event_id(), host.event_id())
		type = host.poll()


func _play_with_arrays() -> PackedInt64Array:
	var host := TroupeClient.new()
	host.host(TroupeSession.read_folder(_folder.get_current_dir()), {seed = 1})
	_take_events(host)
	var entities := host.entities("guard")
	var times := PackedInt64Array()
	for frame in FRAMES:
		_move()
		var start := Time.get_ticks_usec()
		host.set_positions(entities, _positions)
		for step: int in _due.get(_frame, []):
			host.finish_step(step)
		host.advance(FRAME)
		_take_events(host)
		times.append(Time.get_ticks_usec() - start)
	return times


func _add_body(level: Node, index: int) -> Node3D:
	var body := Node3D.new()
	var agent := TroupeAgent.new()
	agent.entity_name = "guard_%d" % (index + 1)
	agent.walk_started.connect(func(_to, _reach): _end_later(agent.step, agent))
	body.add_child(agent)
	level.add_child(body)
	return body


func _play_with_nodes() -> PackedInt64Array:
	var session := TroupeSession.new()
	session.world = _folder.get_current_dir()
	session.options = {seed = 1}
	root.add_child(session)
	var bodies := range(NPCS).map(func(index): return _add_body(session, index))
	session._physics_process(0)
	var times := PackedInt64Array()
	for frame in FRAMES:
		_move()
		for index in NPCS:
			bodies[index].global_position = _positions[index]
		var start := Time.get_ticks_usec()
		for agent: TroupeAgent in _due.get(_frame, []):
			agent.finish()
		session._physics_process(FRAME)
		times.append(Time.get_ticks_usec() - start)
	session.free()
	return times
