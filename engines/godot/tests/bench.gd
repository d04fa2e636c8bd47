extends SceneTree
## The main thread's frame for 10,000 characters, headless. Arguments: a model, and its clip.
## The sides take turns. Each figure is the best of their rounds.

const COUNT := 10000


func _initialize() -> void:
	var model := OS.get_cmdline_user_args()[0]
	var clip := OS.get_cmdline_user_args()[1]
	OS.low_processor_usage_mode_sleep_usec = 0
	await process_frame
	var camera := Camera3D.new()
	camera.position = Vector3(0, 4, 6)
	camera.fov = 170.0
	root.add_child(camera)
	var world := _with_phalanx(model, clip)
	var players := _with_players(model, clip)

	var best := {"empty": INF, "plugin": INF, "players": INF}
	var library := 0.0
	for round in 8:
		for side: String in best:
			world.set_process(side == "plugin")
			if side == "players":
				root.add_child(players)
			await process_frame
			await process_frame
			var count := 3 if side == "players" else 60
			var start := Time.get_ticks_usec()
			world.take_library_usec()
			for frame in count:
				await process_frame
			var time := (Time.get_ticks_usec() - start) / (1000.0 * count)
			if side == "plugin" and time < best.plugin:
				library = world.take_library_usec() / (1000.0 * count)
			best[side] = minf(best[side], time)
			if side == "players":
				root.remove_child(players)
	print(
		COUNT,
		" characters, drawn with own and shared poses: ",
		world.get_child(0).get_drawn_counts()
	)
	print("ms a frame: %s, of which the library has %.2f" % [best, library])
	print(
		"AnimationPlayers take %.0f times as long; the target is 30" % (best.players / best.plugin)
	)
	var added: float = (best.plugin - best.empty) / library - 1.0
	print("The add-on adds %.0f%% to the library's frame; the target is 33%%" % (100.0 * added))
	players.free()
	quit()


func _place(index: int) -> Vector3:
	return Vector3(index % 100 * 2 - 99, 0, floori(index / 100.0) * -2)


func _with_phalanx(model: String, clip: String) -> PhalanxWorld:
	var file := FileAccess.open("res://bench.toml", FileAccess.WRITE)
	file.store_string('model = "%s"\nclips.idle = "%s"' % [model.trim_prefix("res://"), clip])
	file.close()
	var world := PhalanxWorld.new()
	var crowd := PhalanxCrowd.new()
	crowd.file = "res://bench.toml"
	world.add_child(crowd)
	root.add_child(world)
	crowd.spawn_many(range(COUNT).map(_place))
	return world


## Each has only its skeleton and a player with the one clip, and no meshes.
func _with_players(model: String, clip: String) -> Node:
	var template: Node3D = load(model).instantiate()
	var animation: Animation = template.get_node("AnimationPlayer").get_animation(clip)
	animation.loop_mode = Animation.LOOP_LINEAR
	var clips := AnimationLibrary.new()
	clips.add_animation(clip, animation)
	template.get_node("AnimationPlayer").free()
	for type: String in ["MeshInstance3D", "BoneAttachment3D"]:
		for node in template.find_children("", type):
			node.free()
	var all := Node.new()
	for index in COUNT:
		var copy: Node3D = template.duplicate(0)
		var player := AnimationPlayer.new()
		player.add_animation_library("", clips)
		copy.add_child(player)
		copy.position = _place(index)
		copy.tree_entered.connect(player.play.bind(clip), CONNECT_DEFERRED)
		all.add_child(copy)
	template.free()
	return all
