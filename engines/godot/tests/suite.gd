extends SceneTree
## Runs each method whose name starts with `test_`, in a scene of its own.
## An error that no test expects fails it.

var scene: Node3D
var _log := Errors.new()
var _failures := 0


class Errors:
	extends Logger
	var all: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_notifies: bool,
		type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		if type != ERROR_TYPE_WARNING:
			all.append(code + rationale)


func _initialize() -> void:
	OS.add_logger(_log)
	await process_frame
	for method in get_method_list():
		if method.name.begins_with("test_"):
			print(method.name)
			scene = Node3D.new()
			root.add_child(scene)
			await call(method.name)
			scene.free()
			same(_log.all, [])
			_log.all.clear()
	OS.remove_logger(_log)
	quit(mini(_failures, 1))


func same(found: Variant, wanted: Variant) -> void:
	holds(str(found) == str(wanted), "%s is not %s" % [found, wanted])


func holds(claim: bool, otherwise: String = "") -> void:
	if not claim:
		_failures += 1
		print("FAILED: ", otherwise, " ", get_stack().slice(1, 3))


## There has been one error since the last, with this text in it.
func refused(cause: String) -> void:
	holds(_log.all.size() == 1 and _log.all[0].contains(cause), "%s lacks %s" % [_log.all, cause])
	_log.all.clear()


func add(node: Node, parent: Node = scene) -> Node:
	parent.add_child(node)
	return node


## A crowd in a world that does not step by itself.
func crowd_of(file: String) -> PhalanxCrowd:
	var world: PhalanxWorld = add(PhalanxWorld.new())
	world.running = false
	var crowd: PhalanxCrowd = add(PhalanxCrowd.new(), world)
	crowd.file = file
	return crowd


func frames(count: int) -> void:
	for frame in count:
		await process_frame
