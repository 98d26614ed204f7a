extends "checks.gd"
## Plays the demo. After `--`, `--server` plays it on a server, and `--pictures FOLDER` takes some.

const SOUTH_OF_MARA := Vector3(-12.5, 0, 6.5)

var _arguments := OS.get_cmdline_user_args()
var _demo: Node3D = load("res://demo/demo.tscn").instantiate()
var _session: TroupeSession = _demo.get_node("Session")
var _thief: Node3D = _demo.get_node("Thief")
var _gus: Node3D = _demo.get_node("Gus")
var _hild: Node3D = _demo.get_node("Hild")
var _box: TroupeDialogueBox = _demo.get_node("Hud/DialogueBox")


func run() -> void:
	var server := _start_server() if "--server" in _arguments else {}
	_session.options = {seed = 1}
	RenderingServer.render_loop_enabled = false
	root.add_child(_demo)
	await check_soon("the thief joins", func(): return _thief.agent.entity != 0)
	await _talk_to_mara()
	await _save_and_load()
	await _be_seen_and_lost()
	await _steal_and_sell()
	await _be_caught()
	_demo.free()
	if server:
		server.stdio.close()
		await check_soon("the server ends", func(): return not OS.is_process_running(server.pid))


func _start_server() -> Dictionary:
	var world := ProjectSettings.globalize_path(_session.world)
	var recording := OS.get_user_data_dir().path_join("demo_test.db")
	var arguments := ["serve", world, "--listen", "127.0.0.1:0", "--db", recording, "--until-eof"]
	var server := OS.execute_with_pipe(OS.get_environment("TROUPE"), arguments)
	var host_link := RegEx.create_from_string("troupe://[^']*host=[^']*")
	while not _session.server and OS.is_process_running(server.pid):
		var found := host_link.search(server.stdio.get_line())
		_session.server = found.get_string() if found else ""
	check("a server gives its link", _session.server != "")
	return server


func _press(key: Key) -> void:
	for is_down in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.pressed = is_down
		root.push_input(event)


func _take_picture(name: String) -> void:
	if "--pictures" not in _arguments:
		return
	await process_frame
	RenderingServer.force_draw(false)
	var picture := root.get_texture().get_image()
	check("%s.png is saved" % name, picture.save_png(_arguments[-1].path_join(name + ".png")) == OK)
	check("it is not blank", picture.get_pixel(640, 400) != picture.get_pixel(2, 2))


func _shows(text: String) -> Callable:
	return func(): return _box.visible and text in _box.text_label.get_parsed_text()


func _coins() -> int:
	return _thief.agent.get_value("coins")


func _talk_to_mara() -> void:
	_thief.global_position = SOUTH_OF_MARA
	_press(KEY_E)
	await check_soon("Mara speaks", _shows("The moonstone is up on the terrace."))
	check_equal("under her name", _box.speaker_label.text, "Mara")
	_press(KEY_ENTER)
	await check_soon("she offers three choices", func(): return _box.choice_list.get_child_count() == 3)
	await wait(1)
	await _take_picture("talk")
	_press(KEY_DOWN)
	_press(KEY_ENTER)
	await check_soon("the tip is given", _shows("There is a bell"))
	check_equal("and paid for", _coins(), 1)
	_press(KEY_ENTER)
	await check_soon("the box closes", func(): return not _box.visible)


func _save_and_load() -> void:
	await check_soon("Gus is on his way", func(): return _gus._is_walking)
	var place := _gus.global_position
	var step: int = _gus.agent.step
	_press(KEY_F5)
	await _session.saved
	_thief.agent.set_value("coins", 99)
	await check_soon("he walks on", func(): return _gus.global_position.distance_to(place) > 2)
	_press(KEY_F9)
	await _session.loaded
	check("loading puts him back", _gus.global_position.distance_to(place) < 0.3)
	check_equal("and the coins", _coins(), 1)
	await check_soon("he takes up the same walk", func(): return _gus.agent.step == step, 1)


## Puts Gus at a place, looking at the thief, who is at another.
func _confront(guard_place: Vector3, thief_place: Vector3) -> void:
	_thief.global_position = thief_place
	_gus.look_at_from_position(guard_place, thief_place)
	await check_soon("Gus gives chase", func(): return _gus.doing() == "chase" and _gus._is_walking, 2)


func _be_seen_and_lost() -> void:
	const LAST_SEEN := Vector3(1, 0, 5)
	await wait(3)
	await _confront(Vector3(0, 0, -3.5), LAST_SEEN)
	_thief.global_position = Vector3(-2.5, 0, 4.7)
	await wait(0.5)
	check("he has lost sight of the thief", not _gus.sees_thief)
	check("and runs to the last sighting", _gus._navigation.target_position.distance_to(LAST_SEEN) < 0.2)
	await _take_picture("lost")
	_thief.global_position = SOUTH_OF_MARA
	await check_soon("finding nobody, he searches", func(): return _gus.doing() == "search")
	check("from there", _gus.global_position.distance_to(LAST_SEEN) < 2)
	check_equal("Hild knows nothing of it", _hild.doing(), "patrol")
	await wait(1)
	await _take_picture("search")
	await check_soon("he gives up", func(): return _gus.doing() == "patrol", 30)


func _steal_and_sell() -> void:
	var is_looking_away := func(): return _hild.global_position.z > 2 and _hild.global_position.x > 6
	await check_soon("Hild leaves the terrace", is_looking_away, 40)
	_thief.global_position = Vector3(9, 1.5, -8.2)
	await wait(0.1)
	_press(KEY_E)
	await check_soon("she hears the bell", func(): return _hild.doing() == "investigate", 2)
	_thief.global_position = SOUTH_OF_MARA
	await check_soon("and climbs the ramp", func(): return _hild.global_position.y > 1.2, 15)
	_press(KEY_E)
	await check_soon("Mara sees the stone", _shows("So you did get it."))
	_press(KEY_ENTER)
	await check_soon("and pays", _shows("That makes 51 coins."))
	check("a command of the script reaches the game", "sold" in _demo.get_node("Hud/Notice").text)
	_press(KEY_ENTER)


func _be_caught() -> void:
	await _confront(Vector3(-5, 0, 0), Vector3(-1, 0, 0))
	await check_soon("one who stands still is thrown out", func(): return _thief.global_position.x < -12)
