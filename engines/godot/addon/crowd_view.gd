extends MultiMeshInstance3D
## Draws a PhalanxCrowd. Every instance is at the origin, and a texture has its place.

const CrowdMesh := preload("crowd_mesh.gd")
const ROW := 1024
const IDENTITY: PackedFloat32Array = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]

var _model: CrowdMesh
var _frame: ImageTexture
var _colors := PackedColorArray()


func _init(scene: PackedScene, rig: Dictionary) -> void:
	top_level = true
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	_model = CrowdMesh.new(scene, rig)
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = _model.mesh
	_set_uniform("phalanx_stride", (rig.names as PackedStringArray).size())
	_set_uniform("phalanx_first_part", rig.skins[-1])
	_set_colors(_colors)


func _enter_tree() -> void:
	global_transform = Transform3D.IDENTITY


## The shared poses, with so many matrices in a frame.
func set_table(texels: PackedByteArray, stride: int) -> void:
	_set_uniform("phalanx_table", ImageTexture.create_from_image(_image(texels)))
	_set_uniform("phalanx_table_stride", stride)


## The instances and their palettes. `bounds` holds their roots.
func set_frame(
	texels: PackedByteArray, count: int, bounds: AABB, colors: PackedColorArray, shadows: bool
) -> void:
	var image := _image(texels)
	if _frame and _frame.get_height() == image.get_height():
		_frame.update(image)
	else:
		_frame = ImageTexture.create_from_image(image)
		_set_uniform("phalanx_frame", _frame)
	_set_uniform("phalanx_count", count)
	if colors != _colors:
		_set_colors(colors)
	multimesh.custom_aabb = bounds.grow(2.0 * _model.reach)
	if count > multimesh.instance_count:
		var buffer := IDENTITY.duplicate()
		while buffer.size() < IDENTITY.size() * count:
			buffer += buffer
		multimesh.instance_count = nearest_po2(count)
		multimesh.buffer = buffer
	multimesh.visible_instance_count = count
	cast_shadow = SHADOW_CASTING_SETTING_ON if shadows else SHADOW_CASTING_SETTING_OFF


func _set_colors(colors: PackedColorArray) -> void:
	_colors = colors.duplicate()
	var all := PackedColorArray()
	for team in 8:
		all.append(colors[team] if team < colors.size() else Color.WHITE)
	_set_uniform("team_colors", all)


func _set_uniform(uniform: StringName, value: Variant) -> void:
	for material: ShaderMaterial in _model.materials.values():
		material.set_shader_parameter(uniform, value)


static func _image(texels: PackedByteArray) -> Image:
	@warning_ignore("integer_division")
	return Image.create_from_data(
		ROW, texels.size() / (16 * ROW), false, Image.FORMAT_RGBAF, texels
	)
