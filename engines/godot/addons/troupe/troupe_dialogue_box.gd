class_name TroupeDialogueBox
extends PanelContainer
## Shows the local player's lines and choices, and sends the answers. A Theme gives it its looks.

const STYLES := ["b", "i", "u"]
## Seconds that the box stays for what may follow, so that it does not flicker.
const LINGER := 0.25

## If it is not set, the first in the tree.
@export var session: TroupeSession
## The names of the entities whose lines it shows. If it is empty, all.
@export var speakers := PackedStringArray()
## The input action that ends a line.
@export var next_action := &"ui_accept"

## These three can be read and styled.
var speaker_label := Label.new()
var text_label := RichTextLabel.new()
var choice_list := VBoxContainer.new()

var _dialogue := ""
var _is_speaking := false
var _timer := Timer.new()


func _ready() -> void:
	var rows := VBoxContainer.new()
	speaker_label.theme_type_variation = &"TroupeSpeaker"
	text_label.fit_content = true
	text_label.mouse_filter = Control.MOUSE_FILTER_PASS
	for row: Control in [speaker_label, text_label, choice_list]:
		rows.add_child(row)
	add_child(rows)
	_timer.one_shot = true
	_timer.process_callback = Timer.TIMER_PROCESS_PHYSICS
	_timer.timeout.connect(_end_line)
	add_child(_timer)
	hide()
	if not session:
		session = get_tree().get_first_node_in_group(&"troupe_sessions")
	session.line_said.connect(_show_line)
	session.line_cut.connect(_cut_line)
	session.choices_offered.connect(_show_choices)
	session.loaded.connect(_clear)


func _unhandled_input(event: InputEvent) -> void:
	if _is_speaking and event.is_action_pressed(next_action):
		next()
		accept_event()


func _gui_input(event: InputEvent) -> void:
	if _is_speaking and event is InputEventMouseButton and event.pressed:
		next()


## Ends the line that is showing.
func next() -> void:
	session.player.skip_line()
	_is_speaking = false
	_timer.start(LINGER)


## The text is other people's, so it is added as plain text, and only known markup styles it.
static func append_marked(label: RichTextLabel, line: Dictionary) -> void:
	var text: String = line.text
	var styled: Array = line.get("markup", []).filter(func(part): return part.name in STYLES)
	var cuts := [0, text.length()]
	for part: Dictionary in styled:
		cuts.append_array([int(part.range[0]), int(part.range[1])])
	cuts.sort()
	for index in cuts.size() - 1:
		var start: int = cuts[index]
		var names := styled.filter(func(part): return part.range[0] <= start and start < part.range[1])
		_push_styles(label, names.map(func(part): return part.name))
		label.add_text(text.substr(start, cuts[index + 1] - start))
		label.pop_all()


static func _push_styles(label: RichTextLabel, names: Array) -> void:
	if "b" in names:
		label.push_bold()
	if "i" in names:
		label.push_italics()
	if "u" in names:
		label.push_underline()


func _show_line(line: Dictionary) -> void:
	if speakers and line.get("actor", "") not in speakers:
		return
	_dialogue = line.dialogue
	_is_speaking = true
	speaker_label.text = line.get("name", line.get("actor_title", ""))
	text_label.clear()
	append_marked(text_label, line)
	_timer.stop()
	if not line.get("waits", false):
		_timer.start(TroupeSession.seconds_of(line.ticks) + LINGER)
	show()


func _cut_line(event: Dictionary) -> void:
	if event.dialogue == _dialogue:
		_end_line()


func _end_line() -> void:
	_is_speaking = false
	visible = choice_list.get_child_count() > 0


func _show_choices(offer: Dictionary) -> void:
	_remove_choices()
	for choice: Dictionary in offer.choices:
		_add_choice(choice.text).pressed.connect(session.player.choose.bind(offer.dialogue, choice.name))
	for choice: Dictionary in offer.get("unavailable", []):
		_add_choice(choice.text).disabled = true
	if offer.choices:
		show()
		choice_list.get_child(0).grab_focus()
	elif not _is_speaking:
		_timer.start(LINGER)


func _add_choice(text: String) -> Button:
	var button := Button.new()
	button.text = text
	button.alignment = HORIZONTAL_ALIGNMENT_LEFT
	choice_list.add_child(button)
	return button


func _remove_choices() -> void:
	for button in choice_list.get_children():
		choice_list.remove_child(button)
		button.queue_free()


func _clear() -> void:
	_remove_choices()
	_end_line()
