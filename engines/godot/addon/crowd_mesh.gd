extends RefCounted
## Gathers an imported scene's meshes into one, whose vertices name the matrices of a palette.

const CrowdMaterial := preload("crowd_material.gd")
const FORMAT: int = (
	(Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT)
	| (Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM1_SHIFT)
)

var mesh := ArrayMesh.new()
var materials: Dictionary[Material, ShaderMaterial] = {}
## How far the model reaches from its origin, in the kind's units.
var reach: float = 0.0

var _names := PackedStringArray()
var _to_bind: Array[Transform3D]
var _skins: PackedInt32Array
var _plain := StandardMaterial3D.new()


func _init(scene: PackedScene, rig: Dictionary) -> void:
	for name: String in rig.names:
		_names.append(_simplify(name))
	_to_bind = rig.to_bind
	_skins = rig.skins
	var root := scene.instantiate()
	for instance: MeshInstance3D in root.find_children("", "MeshInstance3D", true, false):
		if instance.mesh and instance.visible:
			_add(instance)
	root.free()
	if mesh.get_surface_count() == 0:
		push_error("phalanx: %s has no mesh that fits the character's model" % scene.resource_path)


## Godot's importers replace the punctuation in names.
static func _simplify(name: String) -> String:
	return name.validate_node_name().replace("_", "").replace(" ", "").to_lower()


## A name's matrix within a range, or -1. Importers also number the names that are taken.
func _find(name: String, from: int, to: int) -> int:
	for wanted: String in [_simplify(name), _simplify(name.rstrip("0123456789"))]:
		var found := _names.find(wanted, from)
		if found >= 0 and found < to:
			return found
	return -1


## Where a node is at rest, in a scene that is in no tree.
static func _rest_of(node: Node) -> Transform3D:
	if not node is Node3D:
		return Transform3D.IDENTITY
	var local := (node as Node3D).transform
	var skeleton := node.get_parent() as Skeleton3D
	if skeleton and node is BoneAttachment3D:
		var bone := skeleton.find_bone((node as BoneAttachment3D).bone_name)
		local = skeleton.get_bone_global_rest(bone) if bone >= 0 else local
	return _rest_of(node.get_parent()) * local


func _add(instance: MeshInstance3D) -> void:
	var skeleton := instance.get_node_or_null(instance.skeleton) as Skeleton3D
	var matrices := PackedInt32Array()
	var rest := _rest_of(instance)
	if skeleton and instance.skin and instance.skin.get_bind_count() > 0:
		var bones := PackedStringArray()
		for bind in instance.skin.get_bind_count():
			var name := String(instance.skin.get_bind_name(bind))
			bones.append(
				name if name else skeleton.get_bone_name(instance.skin.get_bind_bone(bind))
			)
		matrices = _match_skin(bones)
		var bone_rest := skeleton.get_bone_global_rest(skeleton.find_bone(bones[0]))
		rest = _rest_of(skeleton) * bone_rest * instance.skin.get_bind_pose(0)
	else:
		matrices = _match_rigid(instance)
	if matrices.is_empty():
		push_error("phalanx: the mesh `%s` fits nothing in the character's model" % instance.name)
		return
	var frame := _to_bind[matrices[0]] * rest
	var bounds := frame * instance.mesh.get_aabb()
	reach = maxf(reach, (rest * instance.mesh.get_aabb()).expand(Vector3.ZERO).size.length())
	reach = maxf(reach, bounds.size.length())
	for surface in instance.mesh.get_surface_count():
		var source := instance.get_active_material(surface)
		source = source if source else _plain
		if source not in materials:
			materials[source] = CrowdMaterial.convert(source)
		var arrays := instance.mesh.surface_get_arrays(surface)
		_move(arrays, frame)
		_bind(arrays, matrices)
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, FORMAT)
		mesh.surface_set_material(mesh.get_surface_count() - 1, materials[source])


## Each bone's matrix, in the smallest skin that has them all.
func _match_skin(bones: PackedStringArray) -> PackedInt32Array:
	var best := PackedInt32Array()
	var least := _names.size() + 1
	for skin in _skins.size() - 1:
		var size := _skins[skin + 1] - _skins[skin]
		var found := PackedInt32Array()
		for bone in bones:
			found.append(_find(bone, _skins[skin], _skins[skin + 1]))
		if size < least and not found.has(-1):
			best = found
			least = size
	return best


## That of its own rigid part, or else of the nearest part or bone above it.
func _match_rigid(node: Node) -> PackedInt32Array:
	while node:
		var found := _find(node.name, _skins[-1], _names.size())
		if found < 0 and node is BoneAttachment3D:
			found = _find((node as BoneAttachment3D).bone_name, 0, _names.size())
		if found >= 0:
			return [found]
		node = node.get_parent()
	return []


static func _move(arrays: Array, frame: Transform3D) -> void:
	if frame.is_equal_approx(Transform3D.IDENTITY):
		return
	var turn := Transform3D(frame.basis.orthonormalized())
	arrays[Mesh.ARRAY_VERTEX] = frame * (arrays[Mesh.ARRAY_VERTEX] as PackedVector3Array)
	if arrays[Mesh.ARRAY_NORMAL]:
		arrays[Mesh.ARRAY_NORMAL] = turn * (arrays[Mesh.ARRAY_NORMAL] as PackedVector3Array)
	if arrays[Mesh.ARRAY_TANGENT]:
		var tangents: PackedFloat32Array = arrays[Mesh.ARRAY_TANGENT]
		for at in range(0, tangents.size(), 4):
			var tangent := turn * Vector3(tangents[at], tangents[at + 1], tangents[at + 2])
			for axis in 3:
				tangents[at + axis] = tangent[axis]


## Puts each vertex's four heaviest matrices in CUSTOM0, and their weights in CUSTOM1.
static func _bind(arrays: Array, matrices: PackedInt32Array) -> void:
	var count := (arrays[Mesh.ARRAY_VERTEX] as PackedVector3Array).size()
	var bones := PackedInt32Array(arrays[Mesh.ARRAY_BONES] if arrays[Mesh.ARRAY_BONES] else [])
	var given := PackedFloat32Array(arrays[Mesh.ARRAY_WEIGHTS] if bones else [])
	@warning_ignore("integer_division")
	var each := bones.size() / maxi(count, 1)
	var joints := PackedFloat32Array()
	var weights := PackedFloat32Array()
	for vertex in count:
		var pairs: Array[Vector2] = [Vector2(1e-9, matrices[0])]
		for at in range(vertex * each, (vertex + 1) * each):
			if given[at] > 0.0 and bones[at] < matrices.size():
				pairs.append(Vector2(given[at], matrices[bones[at]]))
		if pairs.size() > 1:
			pairs.pop_front()
		pairs.sort()
		pairs.reverse()
		pairs.resize(4)
		for pair in pairs:
			joints.append(pair.y)
			weights.append(pair.x / (pairs[0].x + pairs[1].x + pairs[2].x + pairs[3].x))
	arrays[Mesh.ARRAY_CUSTOM0] = joints
	arrays[Mesh.ARRAY_CUSTOM1] = weights
	for unused: int in [
		Mesh.ARRAY_BONES, Mesh.ARRAY_WEIGHTS, Mesh.ARRAY_CUSTOM2, Mesh.ARRAY_CUSTOM3
	]:
		arrays[unused] = null
