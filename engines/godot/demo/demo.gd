extends Node3D
## The keys, the moonstone, and the save slot.

const SAVE_PATH := "user://moonstone.save"
const ARMS_LENGTH := 2.2

@onready var session: TroupeSession = $Session
@onready var thief: CharacterBody3D = $Thief
@onready var _gate := thief.global_position


func _ready() -> void:
	$Level.bake_navigation_mesh(false)
	session.told.connect(_tell)
	session.saved.connect(_write_save)
	session.loaded.connect(_tell.bind("Loaded."))
	session.ended.connect(_tell)
	session.yarn_command.connect(_carry_out)


func _physics_process(delta: float) -> void:
	if not thief.agent.entity:
		return
	if thief.agent.get_value("caught"):
		thief.global_position = _gate
		thief.agent.set_value("caught", false)
	$Hud/Coins.text = "Coins: %d" % thief.agent.get_value("coins")
	$Moonstone.global_position = _place_of_moonstone()
	$Moonstone.rotate_y(delta)


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	match event.keycode:
		KEY_E:
			_use()
		KEY_F5:
			session.save_game()
		KEY_F9:
			if FileAccess.file_exists(SAVE_PATH):
				session.load_game(FileAccess.get_file_as_bytes(SAVE_PATH))


func _use() -> void:
	if thief.global_position.distance_to($Mara.global_position) < ARMS_LENGTH:
		session.player.command("talk to mara")
	elif thief.global_position.distance_to($Moonstone.global_position) < ARMS_LENGTH:
		session.player.do_action("steal")


func _place_of_moonstone() -> Vector3:
	var moonstone := session.host.find("moonstone")
	var carrier: Variant = session.host.get_value(moonstone, "at")
	if carrier:
		return session.agent_of(carrier).get_parent().global_position + Vector3(0, 2.3, 0)
	return session.host.get_value(moonstone, "pos") + Vector3(0, 1.2, 0)


func _write_save(bytes: PackedByteArray) -> void:
	var file := FileAccess.open(SAVE_PATH, FileAccess.WRITE)
	_tell("Saved." if file and file.store_buffer(bytes) else "The game could not be saved.")


func _carry_out(command: String, _event: Dictionary) -> void:
	if command == "cheer":
		_tell("The moonstone is sold. Well done!")


func _tell(text: String) -> void:
	$Hud/Notice.text = text
	$Hud/Notice/Timer.start()
