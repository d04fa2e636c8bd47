extends "suite.gd"
## Under a display. Arguments: a folder for the pictures, a character file, its model, and a clip.


func test_own_and_shared_poses_look_as_godots_own_skinning_does() -> void:
	var arguments := OS.get_cmdline_user_args()
	var camera: Camera3D = add(Camera3D.new())
	camera.look_at_from_position(Vector3(0, 2.2, 3.4), Vector3(0, 1, 0))
	var sun: DirectionalLight3D = add(DirectionalLight3D.new())
	sun.look_at_from_position(Vector3(-2, 1.5, 1), Vector3.ZERO)
	sun.shadow_enabled = true
	var ground: MeshInstance3D = add(MeshInstance3D.new())
	ground.mesh = PlaneMesh.new()
	ground.scale *= 20
	var empty := await _picture("empty")

	# The first is out of view, and its shadow is not.
	var places := [Vector3(-6, 0, 0), Vector3(-1.4, 0, 0), Vector3(1.4, 0, 0)]
	var crowd := crowd_of(arguments[1])
	var world: PhalanxWorld = crowd.get_parent()
	for place: Vector3 in places:
		world.play(crowd.spawn(place, 0.5 * place.x), arguments[3], false, 0.0)
	world.step(24)
	var near := await _picture("near")
	same(crowd.get_drawn_counts(), Vector2i(3, 0))
	world.near_count = 0
	var far := await _picture("far")
	same(crowd.get_drawn_counts(), Vector2i(0, 3))

	crowd.hide()
	for place: Vector3 in places:
		var model: Node3D = add(load(arguments[2]).instantiate())
		model.transform = Transform3D(Basis(Vector3.UP, 0.5 * place.x), place)
		for unworn: String in ["hood", "bow"]:
			for part: Node3D in model.find_children(unworn, "MeshInstance3D"):
				part.hide()
		var player: AnimationPlayer = model.get_node("AnimationPlayer")
		player.play(arguments[3])
		player.seek(0.4, true)
		player.speed_scale = 0.0
	var own := await _picture("own")
	var counts := [empty, near, far].map(_differing_pixels.bind(own))
	print(counts)
	holds(counts[0] > 10000 and counts[1] < counts[0] / 50 and counts[2] < counts[0] / 20)


func test_a_click_sends_the_samples_soldiers() -> void:
	var sample: Node3D = add(load("res://siege.tscn").instantiate())
	var world: PhalanxWorld = sample.get_node("World")
	var camera: Camera3D = sample.get_node("Camera")
	world.running = false
	world.step(600)
	var soldier := world.get_crowd("attacker").get_characters()[0]
	var chest := world.get_root(soldier).origin + Vector3.UP * 1.2
	var goal := Vector3(14, 0, 16)
	for button: MouseButton in [MOUSE_BUTTON_LEFT, MOUSE_BUTTON_RIGHT]:
		var click := InputEventMouseButton.new()
		var place := goal if button == MOUSE_BUTTON_RIGHT else chest
		click.position = camera.unproject_position(place)
		click.button_index = button
		click.pressed = true
		root.push_input(click)
	var chosen: PackedInt64Array = sample.get("_chosen")
	var nearest := INF
	for round in 100:
		world.step(10)
		nearest = minf(nearest, world.get_root(chosen[0]).origin.distance_to(goal))
		if nearest < 3.0:
			break
	holds(nearest < 3.0, str(nearest))
	await _picture("siege")


func _picture(name: String) -> PackedByteArray:
	await frames(4)
	await RenderingServer.frame_post_draw
	var image := root.get_texture().get_image()
	image.convert(Image.FORMAT_RGB8)
	image.save_png(OS.get_cmdline_user_args()[0].path_join(name + ".png"))
	return image.get_data()


func _differing_pixels(one: PackedByteArray, other: PackedByteArray) -> int:
	var count := 0
	for at in range(0, one.size(), 3):
		var red := absi(one[at] - other[at])
		var green := absi(one[at + 1] - other[at + 1])
		count += int(maxi(maxi(red, green), absi(one[at + 2] - other[at + 2])) > 24)
	return count
