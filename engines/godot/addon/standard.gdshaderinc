// What a StandardMaterial3D does, for a crowd. The uniforms have the names of its properties.

#include "crowd.gdshaderinc"

uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform bool vertex_color_use_as_albedo;
uniform bool vertex_color_is_srgb;
uniform float alpha_scissor_threshold;
uniform float metallic;
uniform float metallic_specular;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform int metallic_texture_channel;
uniform float roughness;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform int roughness_texture_channel;
uniform sampler2D orm_texture : hint_default_white, SAMPLING;
uniform vec4 emission : source_color;
uniform float emission_energy_multiplier;
uniform int emission_operator;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform float normal_scale;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float ao_light_affect;
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform int ao_texture_channel;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
uniform vec4 team_colors[8] : source_color;

float channel(vec4 texel, int which) {
	return which < 4 ? texel[which] : (texel.r + texel.g + texel.b) / 3.0;
}

void vertex() {
	PHALANX_SKIN
	UV = UV * uv1_scale.xy + uv1_offset.xy;
	if (!vertex_color_use_as_albedo) {
		COLOR = vec4(1.0);
	} else if (vertex_color_is_srgb && !OUTPUT_IS_SRGB) {
		COLOR.rgb = pow(COLOR.rgb, vec3(2.2));
	}
	COLOR *= team_colors[phalanx_team(INSTANCE_ID) % 8];
}

void fragment() {
	vec4 albedo = albedo_color * texture(albedo_texture, UV) * COLOR;
	ALBEDO = albedo.rgb;
	SPECULAR = metallic_specular;
#ifdef ORM
	vec4 orm = texture(orm_texture, UV);
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	METALLIC = metallic * channel(texture(metallic_texture, UV), metallic_texture_channel);
	ROUGHNESS = roughness * channel(texture(roughness_texture, UV), roughness_texture_channel);
#endif
#ifdef HAS_ALPHA
	ALPHA = albedo.a;
#endif
#ifdef HAS_SCISSOR
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#ifdef HAS_EMISSION
	vec3 glow = texture(emission_texture, UV).rgb;
	EMISSION = (emission_operator == 0 ? emission.rgb + glow : emission.rgb * glow) * emission_energy_multiplier;
#endif
#ifdef HAS_NORMALS
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#ifdef HAS_AO
#ifdef ORM
	AO = orm.r;
#else
	AO = channel(texture(ao_texture, UV), ao_texture_channel);
#endif
	AO_LIGHT_AFFECT = ao_light_affect;
#endif
}
