// The scenery, all from noise: ground, grass, hills and clouds.

// Blades along each side of a square that goes with the camera, and the metres between them.
const GRASS_SIDE = 512u;
const GRASS_SPACING = 0.075;

// Four numbers from 0 to 1.
fn random(cell: vec2f) -> vec4f {
    let bits = bitcast<vec2u>(vec2i(cell));
    var hash = (bits.x * 0x9e3779b1u) ^ (bits.y * 0x85ebca6bu);
    hash = (hash ^ (hash >> 15u)) * 0xc2b2ae35u;
    hash = (hash ^ (hash >> 13u)) * 0x27d4eb2fu;
    return unpack4x8unorm(hash ^ (hash >> 16u));
}

fn noise(at: vec2f) -> f32 {
    let cell = floor(at);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), at - cell);
    let low = mix(random(cell).x, random(cell + vec2f(1.0, 0.0)).x, t.x);
    let high = mix(random(cell + vec2f(0.0, 1.0)).x, random(cell + 1.0).x, t.x);
    return mix(low, high, t.y);
}

fn rough_noise(at: vec2f) -> f32 {
    let turn = mat2x2f(1.8, 1.3, -1.3, 1.8);
    let finer = turn * (turn * at);
    return 0.53 * noise(at) + 0.27 * noise(turn * at) + 0.13 * noise(finer) + 0.07 * noise(turn * finer);
}

// From 0 on bare earth to 1 in grass.
fn growth(at: vec2f) -> f32 {
    return smoothstep(0.34, 0.62, rough_noise(0.3 * at));
}

struct GrassPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) color: vec3f,
}

@vertex
fn grass_vertex(@builtin(vertex_index) index: u32) -> GrassPoint {
    let ahead = view.from_clip * vec4f(0.0, 0.0, 0.0, 1.0);
    let middle = view.eye.xz + 18.0 * normalize(ahead.xyz).xz;
    let offset = vec2f(vec2(index / 3u % GRASS_SIDE, index / 3u / GRASS_SIDE)) - f32(GRASS_SIDE / 2u);
    let cell = floor(middle / GRASS_SPACING) + offset;
    let luck = random(cell);
    let foot = (cell + 2.0 * luck.xy) * GRASS_SPACING;
    let fade = 1.0 - smoothstep(0.7, 1.0, length(offset) / f32(GRASS_SIDE / 2u));
    let size = saturate(growth(foot) * fade * 1.3 - luck.z);

    let side = vec2f(cos(40.0 * luck.w), sin(40.0 * luck.w));
    let tip = f32(index % 3u == 2u);
    let across = mix(0.03 * (f32(index % 3u) - 0.5), 0.25 * (luck.x - 0.5), tip);
    let at = foot + side * across * sqrt(size);
    let position = vec3f(at.x, tip * size * 0.2, at.y);
    let color = mix(vec3f(0.13, 0.16, 0.03), vec3f(0.36, 0.28, 0.08), luck.y) * (0.55 + 0.8 * tip);
    return GrassPoint(view.to_clip * vec4f(position, 1.0), position, color);
}

@fragment
fn grass_fragment(in: GrassPoint) -> @location(0) vec4f {
    let light = 0.45 * SUNLIGHT * sunshine(in.position, 0.5) + 0.7 * SKYLIGHT;
    return through_haze(in.color * light, in.position);
}

struct BackdropPoint {
    @builtin(position) clip: vec4f,
    @location(0) way: vec3f,
}

// One triangle over the screen, infinitely far away.
@vertex
fn backdrop_vertex(@builtin(vertex_index) index: u32) -> BackdropPoint {
    let clip = vec4f(vec2f(vec2(index & 1u, index / 2u)) * 4.0 - 1.0, 0.0, 1.0);
    return BackdropPoint(clip, (view.from_clip * clip).xyz);
}

@fragment
fn backdrop_fragment(in: BackdropPoint) -> @location(0) vec4f {
    let way = normalize(in.way);
    let pixel = fwidth(way.y);
    if way.y < -1e-4 {
        return ground(view.eye - way * view.eye.y / way.y);
    }
    let cover = smoothstep(0.45, 0.8, rough_noise(1.3 * way.xz / (way.y + 0.07)));
    var color = mix(sky(way), haze(way) * 1.15 + 0.1, 0.7 * cover);
    // Three ranges of hills, the farthest first.
    for (var range = 3.0; range > 0.0; range -= 1.0) {
        let top = 0.03 * range * (rough_noise(way.xz * (4.0 + range) + 17.0 * range) - 0.2);
        let clear = (0.72 - 0.14 * range) * sqrt(saturate(way.y / 0.035));
        let hill = mix(haze(way), vec3f(0.08, 0.11, 0.18), clear);
        color = mix(color, hill, saturate((top - way.y) / pixel));
    }
    return tone_map(color);
}

fn ground(position: vec3f) -> vec4f {
    let near = exp(-distance(position, view.eye) / 50.0);
    let grain = 1.0 + 1.1 * near * (rough_noise(7.0 * position.xz) - 0.5);
    let color = mix(vec3f(0.3, 0.2, 0.11), vec3f(0.15, 0.14, 0.04), growth(position.xz)) * grain;
    let light = SUNLIGHT * view.sun.y * sunshine(position, 0.5) + 0.7 * SKYLIGHT;
    return through_haze(color * light, position);
}
