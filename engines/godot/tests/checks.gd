extends SceneTree
## What the tests share. A test is a script that extends this one, and has a function `run`.

const PATIENCE_SECONDS := 240

var _failures := 0


func _initialize() -> void:
	create_timer(PATIENCE_SECONDS).timeout.connect(quit.bind(1))
	await physics_frame
	await call(&"run")
	quit(1 if _failures else 0)


func check(what: String, holds: bool) -> void:
	print("%s %s" % ["ok    " if holds else "FAILED", what])
	_failures += int(not holds)


func check_equal(what: String, found: Variant, expected: Variant) -> void:
	var is_same: bool = typeof(found) == typeof(expected) and found == expected
	check(what if is_same else "%s: %s is not %s" % [what, var_to_str(found), var_to_str(expected)], is_same)


## Waits at most that many seconds of the game's time.
func check_soon(what: String, condition: Callable, seconds := 10.0) -> void:
	for frame in seconds * Engine.physics_ticks_per_second:
		if condition.call():
			break
		await physics_frame
	check(what, condition.call())


func wait(seconds: float) -> void:
	for frame in seconds * Engine.physics_ticks_per_second:
		await physics_frame
