// Skinning for a PhalanxCrowd. Include this in a spatial shader, and start its `vertex()` with `PHALANX_SKIN`.

// Five texels for each instance, and then three for each matrix of the palettes.
uniform highp sampler2D phalanx_frame : filter_nearest;
uniform highp sampler2D phalanx_table : filter_nearest;
uniform int phalanx_count;
// In matrices.
uniform int phalanx_stride;
uniform int phalanx_table_stride;
uniform int phalanx_first_part;

ivec2 phalanx_texel(int index) {
	return ivec2(index & 1023, index >> 10);
}

// The matrices here are transposed: each column is a row.
mat4 phalanx_own(int at) {
	return mat4(
		texelFetch(phalanx_frame, phalanx_texel(at), 0),
		texelFetch(phalanx_frame, phalanx_texel(at + 1), 0),
		texelFetch(phalanx_frame, phalanx_texel(at + 2), 0),
		vec4(0.0, 0.0, 0.0, 1.0));
}

mat4 phalanx_shared(int frame, int matrix) {
	int at = 3 * (frame * phalanx_table_stride + matrix);
	return mat4(
		texelFetch(phalanx_table, phalanx_texel(at), 0),
		texelFetch(phalanx_table, phalanx_texel(at + 1), 0),
		texelFetch(phalanx_table, phalanx_texel(at + 2), 0),
		vec4(0.0, 0.0, 0.0, 1.0));
}

int phalanx_team(int id) {
	return int(texelFetch(phalanx_frame, phalanx_texel(5 * id + 4), 0).w);
}

// From the mesh to the world.
mat4 phalanx_matrix(int id, vec4 joints, vec4 weights) {
	ivec4 words = ivec4(texelFetch(phalanx_frame, phalanx_texel(5 * id + 3), 0));
	// Three weights of the shared poses, or -1 with a palette; then 48 bits of the parts that it does not wear.
	ivec4 extras = ivec4(texelFetch(phalanx_frame, phalanx_texel(5 * id + 4), 0));
	ivec4 shares = (ivec4(extras.x) >> ivec4(0, 8, 16, 24)) & ivec4(255);
	shares.w = 255 - shares.x - shares.y - shares.z;
	mat4 sum = mat4(0.0);
	for (int joint = 0; joint < 4; joint++) {
		int matrix = int(joints[joint]);
		if (weights[joint] <= 0.0) {
			continue;
		}
		if (extras.x < 0) {
			sum += phalanx_own(5 * phalanx_count + 3 * (words.x * phalanx_stride + matrix)) * weights[joint];
			continue;
		}
		for (int at = 0; at < 4 && shares[at] > 0; at++) {
			float weight = weights[joint] * float(shares[at]) / 255.0;
			float way = float(words[at] & 255) / 256.0;
			sum += phalanx_shared(words[at] >> 8, matrix) * (weight * (1.0 - way));
			if (way > 0.0) {
				sum += phalanx_shared((words[at] >> 8) + 1, matrix) * (weight * way);
			}
		}
	}
	int part = int(joints.x) - phalanx_first_part;
	if (part >= 0 && part < 48 && (((part < 24 ? extras.y : extras.z) >> (part % 24)) & 1) != 0) {
		sum = mat4(0.0);
	}
	sum[3] = vec4(0.0, 0.0, 0.0, 1.0);
	return transpose(sum * phalanx_own(5 * id));
}

#define PHALANX_SKIN { \
	mat4 phalanx_to_world = phalanx_matrix(INSTANCE_ID, CUSTOM0, CUSTOM1); \
	mat3 phalanx_axes = mat3(phalanx_to_world); \
	VERTEX = (phalanx_to_world * vec4(VERTEX, 1.0)).xyz; \
	NORMAL = normalize(phalanx_axes * NORMAL + vec3(1e-12)); \
	TANGENT = normalize(phalanx_axes * TANGENT + vec3(1e-12)); \
	BINORMAL = normalize(phalanx_axes * BINORMAL + vec3(1e-12)); \
}
