extends Node3D
## The siege, with soldiers to choose and send.

const SAVE := "user://siege.save"

var _chosen := PackedInt64Array()
var _rings: Array[Node3D] = []

@onready var _world: PhalanxWorld = $World
@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	# They fight again once they are there.
	_world.arrived.connect(_world.set_thinking.bind(true))
	_world.blocked.connect(_world.set_thinking.bind(true))


func _process(delta: float) -> void:
	var way := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * 25.0 * delta
	_camera.position += Vector3(way.x, 0, way.y).rotated(Vector3.UP, _camera.rotation.y)


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed():
		return
	if event is InputEventMouseButton:
		var from := _camera.project_ray_origin(event.position)
		var way := _camera.project_ray_normal(event.position)
		if event.button_index == MOUSE_BUTTON_LEFT:
			_choose(_world.pick(from, way))
		elif event.button_index == MOUSE_BUTTON_RIGHT:
			_send(Plane.PLANE_XZ.intersects_ray(from, way))
	elif event is InputEventKey:
		match event.keycode:
			KEY_S:
				FileAccess.open(SAVE, FileAccess.WRITE).store_buffer(_world.save_state())
			KEY_L:
				_world.load_state(FileAccess.get_file_as_bytes(SAVE))
			KEY_D:
				_world.open_debugger()


func _choose(hit: Dictionary) -> void:
	while _rings:
		_rings.pop_back().queue_free()
	_chosen.clear()
	if hit:
		var place := _world.get_root(hit.character).origin
		_chosen = _world.find_within(place, 4.0, _world.get_team(hit.character))
	var shape := TorusMesh.new()
	shape.inner_radius = 0.45
	shape.outer_radius = 0.55
	for character in _chosen:
		var ring := MeshInstance3D.new()
		ring.mesh = shape
		add_child(ring)
		_world.attach(ring, character)
		_rings.append(ring)


func _send(place: Variant) -> void:
	if place == null:
		return
	for character in _chosen:
		if _world.is_alive(character) and _world.get_state(character) == "alive":
			# Its tree would give its own order again.
			_world.set_thinking(character, false)
			_world.go_to(character, place)
