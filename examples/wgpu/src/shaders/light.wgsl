// Sun, sky, shadows and haze. Colours are linear.

struct View {
    to_clip: mat4x4f,
    from_clip: mat4x4f,
    to_shadow: mat4x4f,
    eye: vec3f,
    sun: vec3f,
}

@group(1) @binding(0) var<uniform> view: View;
@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;

const SUNLIGHT = vec3f(3.6, 2.55, 1.55);
const SKYLIGHT = vec3f(0.36, 0.45, 0.62);
const BOUNCE = vec3f(0.26, 0.19, 0.11);

fn haze(way: vec3f) -> vec3f {
    let glow = pow(0.5 + 0.5 * dot(way, view.sun), 5.0);
    return mix(vec3f(0.46, 0.47, 0.53), vec3f(2.1, 1.25, 0.55), glow);
}

fn sky(way: vec3f) -> vec3f {
    return mix(vec3f(0.07, 0.17, 0.38), haze(way), exp(-7.0 * max(way.y, 0.0)));
}

// From 0 in shadow to 1 in the sun. Beyond the map, it is `outside`.
fn sunshine(position: vec3f, outside: f32) -> f32 {
    let at = (view.to_shadow * vec4f(position, 1.0)).xyz;
    let beyond = smoothstep(0.8, 1.0, max(max(abs(at.x), abs(at.y)), abs(2.0 * at.z - 1.0)));
    let pixel = 1.0 / vec2f(textureDimensions(shadow_map));
    var lit = 0.0;
    for (var i = 0; i < 4; i++) {
        let uv = at.xy * vec2f(0.5, -0.5) + 0.5 + (vec2f(vec2(i & 1, i / 2)) - 0.5) * pixel;
        lit += 0.25 * textureSampleCompareLevel(shadow_map, shadow_sampler, uv, at.z + 0.0003);
    }
    return mix(lit, outside, beyond);
}

fn tone_map(color: vec3f) -> vec4f {
    return vec4f(pow(1.0 - exp(-1.5 * color), vec3f(1.2)), 1.0);
}

// A surface's colour as it reaches the screen.
fn through_haze(color: vec3f, position: vec3f) -> vec4f {
    let way = position - view.eye;
    let clear = exp(-max(length(way) - 12.0, 0.0) / 400.0);
    return tone_map(mix(haze(normalize(way)), color, clear));
}
