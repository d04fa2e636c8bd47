extends "suite.gd"
## Headless. Its argument is the hash that the command line gives for 300 steps of the siege.

const WALKER := "res://tests/walker.toml"


func test_the_siege_has_the_librarys_hash_through_a_save() -> void:
	var world: PhalanxWorld = add(PhalanxWorld.new())
	world.scenario = "res://siege/siege.toml"
	world.running = false
	add(Camera3D.new())
	world.step(100)
	await frames(2)
	var saved := world.save_state()
	world.despawn(world.get_crowd("beast").get_characters())
	holds(not world.load_state(saved.slice(0, 99)))
	refused("phalanx")
	holds(world.load_state(saved))
	world.step(200)
	same(world.get_state_hash(), OS.get_cmdline_user_args()[0])
	holds(world.open_debugger(false).begins_with("http://127.0.0.1:"))


func test_variables_are_packed_arrays() -> void:
	var crowd := crowd_of(WALKER)
	var all := crowd.spawn_many([Vector3.ZERO, Vector3.RIGHT])
	same(crowd.get_characters(), all)
	crowd.set_variable("hp", PackedFloat32Array([3, 4]))
	crowd.set_variable("home", crowd.get_positions())
	crowd.set_variable("rank", 7)
	crowd.set_variable("rank", [1, 300])
	refused("rank")
	crowd.get_parent().set_value(all[0], "hp", 9)
	same(crowd.get_variable("hp"), PackedFloat32Array([9, 4]))
	same(crowd.get_variable("rank"), PackedInt64Array([7, 7]))
	same(crowd.get_parent().get_value(all[1], "home"), Vector3.RIGHT)


func test_they_walk_round_a_wall_of_meshes_or_of_a_navigation_mesh() -> void:
	for is_baked: bool in [false, true]:
		var region: NavigationRegion3D = add(NavigationRegion3D.new())
		for size: Vector3 in [Vector3(20, 0.02, 20), Vector3(8, 6, 1)]:
			var box: MeshInstance3D = add(MeshInstance3D.new(), region)
			box.mesh = BoxMesh.new()
			box.mesh.size = size
		if is_baked:
			region.navigation_mesh = NavigationMesh.new()
			region.bake_navigation_mesh(false)
			holds(region.navigation_mesh.get_polygon_count() > 0)
		var crowd := crowd_of(WALKER)
		var world: PhalanxWorld = crowd.get_parent()
		world.level = region
		var walker := crowd.spawn(Vector3(0, 0, -4))
		var heard := []
		var widest := [0.0]
		world.arrived.connect(heard.append)
		world.stepped.connect(
			func() -> void: widest[0] = maxf(widest[0], absf(world.get_root(walker).origin.x))
		)
		world.go_to(walker, Vector3(0, 0, 4), 3.0)
		world.step(400)
		same(heard, [[walker]])
		var end := world.get_root(walker).origin
		holds(widest[0] > 4.2 and end.distance_to(Vector3(0, 0, 4)) < 0.2, str(widest, end))


func test_a_ray_picks_and_a_node_follows_a_socket() -> void:
	var crowd := crowd_of(WALKER)
	var world: PhalanxWorld = crowd.get_parent()
	var all := crowd.spawn_many([Vector3(0, 0, -5), Vector3(0, 0, -90), Vector3(0, 0, 50)])
	var hats: Array[Node3D] = [add(Node3D.new()), add(Node3D.new())]
	var heard := []
	add(Camera3D.new())
	hats[0].scale = Vector3.ONE * 0.3
	world.attach(hats[0], all[0], "crown")
	world.attach(hats[1], all[1], "crown")
	world.clip_event.connect(func(event: String, who: Variant) -> void: heard.append([event, who]))
	world.play(all[0], "slash", false)
	world.step(60)
	await frames(2)
	same(heard, [["hit", [all[0]]]])
	same(crowd.get_drawn_counts(), Vector2i(1, 1))
	holds(hats[0].scale.is_equal_approx(Vector3.ONE * 0.3))
	holds(hats[0].position.distance_to(Vector3(0, 1.5, -5)) < 0.4)
	holds(hats[1].position.distance_to(Vector3(0, 1.5, -90)) < 0.4)
	same(world.pick(Vector3(0, 1, -20), Vector3.FORWARD).character, all[1])
	same(world.pick(Vector3(0, 9, -20), Vector3.FORWARD), {})
	same(world.pick(Vector3(0.9, 1, -80), Vector3.FORWARD), {})
	same(world.pick(Vector3(0, 1.5, -90.8), Vector3.FORWARD), {})
	holds(world.is_finished(all[0]) and not world.is_finished(all[1]))
	hats[0].free()
	world.despawn(all)
	await frames(2)


func test_a_scripts_nodes_get_batches() -> void:
	var crowd := crowd_of("res://tests/thinker.toml")
	var world: PhalanxWorld = crowd.get_parent()
	var sizes := []
	var heard := []
	var is_east := func(batch: Dictionary) -> Array:
		sizes.append(batch.characters.size())
		return Array(batch.positions).map(func(at: Vector3) -> bool: return at.x > batch.of[0])
	var double := func(batch: Dictionary) -> int:
		for at: int in batch.characters.size():
			batch.value[at] *= 2
		return PhalanxWorld.SUCCESS
	world.add_condition("IsEast", is_east, {"of": 0.0})
	world.add_action("Double", double, {}, {"value": 0.0})
	world.tree_event.connect(
		func(_event: String, _who: Variant, hp: Array) -> void: heard.append(hp)
	)
	for at in 70:
		crowd.spawn(Vector3(9 if at == 66 else 0, 0, 2 * at))
	world.step(2)
	same(sizes, [64, 6, 64, 6])
	same(heard, [[2.0], [4.0]])
	world.add_action("Double", func(_batch: Dictionary) -> String: return "yes", {}, {"value": 0.0})
	world.step()
	refused("an answer is")
	var meddle := func(_batch: Dictionary) -> bool: return world.is_alive(1)
	world.add_action("Double", meddle, {}, {"value": 0.0})
	world.step()
	refused("cannot call its world")


func test_crowds_and_properties_change_while_it_runs() -> void:
	var crowd := crowd_of(WALKER)
	var world: PhalanxWorld = crowd.get_parent()
	var walker := crowd.spawn(Vector3(0, 1, 0))
	var floor_box: MeshInstance3D = add(MeshInstance3D.new())
	floor_box.mesh = BoxMesh.new()
	floor_box.mesh.size = Vector3(8, 0.02, 8)
	world.level = floor_box
	world.steps_per_second = 10
	world.step(5)
	refused("cannot change")
	holds(world.get_root(walker).origin.y < 0.1)
	crowd.free()
	holds(not world.is_alive(walker))
	crowd = add(PhalanxCrowd.new(), world)
	crowd.file = WALKER
	walker = crowd.spawn(Vector3.ZERO)
	crowd.file = "res://siege/beast.toml"
	same(crowd.get_characters(), [])
	holds(not world.is_alive(walker))


func test_a_scenario_takes_its_level_along_and_leaves_the_worlds_own() -> void:
	var crowd := crowd_of(WALKER)
	var world: PhalanxWorld = crowd.get_parent()
	var floor_box: MeshInstance3D = add(MeshInstance3D.new())
	floor_box.mesh = BoxMesh.new()
	floor_box.mesh.size = Vector3(8, 0.02, 8)
	floor_box.position.y = -0.5
	for level: Node3D in [null, floor_box]:
		world.level = level
		world.scenario = "res://siege/siege.toml"
		world.step(1)
		world.scenario = ""
		var walker := crowd.spawn(Vector3(0, 0.25, 0))
		world.step(5)
		holds(absf(world.get_root(walker).origin.y - (-0.5 if level else 0.25)) < 0.1)


func test_a_stored_character_is_found_when_crowds_have_changed_their_order() -> void:
	var files := [WALKER, "res://siege/beast.toml"]
	var crowds := files.map(crowd_of)
	for at in 2:
		add(PhalanxCrowd.new(), crowds[at].get_parent()).file = files[1 - at]
	var walker: int = crowds[0].spawn(Vector3.RIGHT)
	var world: PhalanxWorld = crowds[1].get_parent()
	holds(world.load_state(crowds[0].get_parent().save_state()))
	same(world.get_crowd("walker").get_characters(), [world.get_loaded(walker)])


func test_mistakes_are_errors() -> void:
	var crowd := crowd_of(WALKER)
	var world: PhalanxWorld = crowd.get_parent()
	var walker := crowd.spawn(Vector3.ZERO)
	var stray: PhalanxCrowd = add(PhalanxCrowd.new())
	var mistakes := {
		"no child of a PhalanxWorld": stray.spawn.bind(Vector3.ZERO),
		"not finite": crowd.spawn.bind(Vector3.INF),
		"did you mean `hp`": crowd.get_variable.bind("hq"),
		"2 values for 1": crowd.set_variable.bind("hp", [1, 2]),
		"is not alive": world.despawn.bind([walker, 12345]),
		"is no character": world.stop.bind("everyone"),
		"no clip named": world.play.bind(walker, "dance"),
		"no socket named": world.attach.bind(stray, walker, "tail"),
		"node is null": world.attach.bind(null, walker),
		"character 7 is not alive": world.chase.bind(walker, 7),
		"scaled to nothing": world.set_root.bind(walker, Transform3D().scaled(Vector3.ZERO)),
		"no direction": world.pick.bind(Vector3.ZERO, Vector3.ZERO),
		"negative": world.step.bind(-1),
		"no level": world.add_obstacle.bind(AABB()),
		"no kind": world.get_crowd.bind("dragon"),
	}
	for cause: String in mistakes:
		mistakes[cause].call()
		refused(cause)
	holds(world.is_alive(walker))
	crowd_of("res://tests/none.toml").get_parent().step()
	refused("res://tests/none.toml: there is no such file")
	world.stepped.connect(world.queue_free)
	world.running = true
	await world.stepped
	await frames(2)
	holds(not is_instance_valid(world))
