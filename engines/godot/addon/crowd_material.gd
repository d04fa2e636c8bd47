extends RefCounted
## Turns a model's material into one that skins a crowd.

const STANDARD: ShaderInclude = preload("standard.gdshaderinc")
const BLENDS: Array[String] = ["mix", "add", "sub", "mul", "premul_alpha"]
const CULLS: Array[String] = ["back", "front", "disabled"]
const DIFFUSES: Array[String] = ["burley", "lambert", "lambert_wrap", "toon"]
const SPECULARS: Array[String] = ["schlick_ggx", "toon", "disabled"]
const FILTERS: Array[String] = [
	"nearest",
	"linear",
	"nearest_mipmap",
	"linear_mipmap",
	"nearest_mipmap_anisotropic",
	"linear_mipmap_anisotropic",
]


static func convert(source: Material) -> ShaderMaterial:
	var own := source as ShaderMaterial
	if own and own.shader and own.shader.code.contains("PHALANX_SKIN"):
		return own.duplicate()
	if own:
		push_error("phalanx: a crowd's ShaderMaterial must start its vertex() with PHALANX_SKIN")
	var standard := source as BaseMaterial3D
	if not standard:
		standard = StandardMaterial3D.new()
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = _code(standard)
	material.render_priority = standard.render_priority
	var uniforms := RegEx.create_from_string("uniform \\w+ (\\w+)")
	for found in uniforms.search_all(STANDARD.code):
		material.set_shader_parameter(found.strings[1], standard.get(found.strings[1]))
	return material


static func _code(source: BaseMaterial3D) -> String:
	var modes: Array[String] = [
		"blend_" + BLENDS[source.blend_mode],
		"cull_" + CULLS[source.cull_mode],
		"diffuse_" + DIFFUSES[source.diffuse_mode],
		"specular_" + SPECULARS[source.specular_mode],
	]
	if source.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED:
		modes.append("unshaded")
	if source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS:
		modes.append("depth_prepass_alpha")
	var repeat := "enable" if source.texture_repeat else "disable"
	var lines: Array[String] = [
		"shader_type spatial;",
		"render_mode %s;" % ", ".join(modes),
		"#define SAMPLING filter_%s, repeat_%s" % [FILTERS[source.texture_filter], repeat],
	]
	var features: Dictionary[String, bool] = {
		"ORM": source is ORMMaterial3D,
		"HAS_ALPHA": source.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED,
		"HAS_SCISSOR": source.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
		"HAS_EMISSION": source.emission_enabled,
		"HAS_NORMALS": source.normal_enabled,
		"HAS_AO": source.ao_enabled,
	}
	for feature in features:
		if features[feature]:
			lines.append("#define " + feature)
	lines.append('#include "res://addons/phalanx/standard.gdshaderinc"')
	return "\n".join(lines)
