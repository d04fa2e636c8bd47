// Soldiers and their weapons.

struct SoldierVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) joints: vec4u,
    @location(3) weights: vec4f,
    // With the share of the team's colour in `a`.
    @location(4) color: vec4f,
    @location(5) metal: f32,
    // The bit of its rigid part, or 0.
    @location(11) part: u32,
    // The rest are the instance's.
    @location(6) root_x: vec4f,
    @location(7) root_y: vec4f,
    @location(8) root_z: vec4f,
    @location(9) words: vec4u,
    // Its team, and the bits of the rigid parts that it lacks.
    @location(10) extras: vec2u,
}

fn skin_soldier(in: SoldierVertex) -> Skinned {
    let instance = Instance(mat3x4f(in.root_x, in.root_y, in.root_z), in.words);
    let position = select(in.position, vec3f(0.0), (in.part & in.extras.y) != 0u);
    return skin(position, in.normal, instance, in.joints, in.weights);
}

struct SoldierPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // At the centroid, since a sample beyond a small triangle's edge would sparkle.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    @location(2) @interpolate(perspective, centroid) color: vec3f,
    @location(3) @interpolate(perspective, centroid) metal: f32,
}

@vertex
fn shadow_vertex(in: SoldierVertex) -> @builtin(position) vec4f {
    let skinned = skin_soldier(in);
    return view.to_shadow * vec4f(skinned.position, 1.0);
}

@vertex
fn soldier_vertex(in: SoldierVertex) -> SoldierPoint {
    let skinned = skin_soldier(in);
    var teams = array(vec3f(0.56, 0.022, 0.016), vec3f(0.018, 0.13, 0.52), vec3f(0.05, 0.36, 0.05), vec3f(0.7, 0.5, 0.03));
    let team = teams[in.extras.x % 4u];
    return SoldierPoint(
        view.to_clip * vec4f(skinned.position, 1.0),
        skinned.position,
        skinned.normal / max(length(skinned.normal), 1e-18),
        in.color.rgb * mix(vec3f(1.0), team, in.color.a),
        in.metal,
    );
}

@fragment
fn soldier_fragment(in: SoldierPoint) -> @location(0) vec4f {
    let face = cross(dpdy(in.position), dpdx(in.position));
    let normal = normalize(select(face, in.normal, length(in.normal) > 0.01));
    let way = normalize(in.position - view.eye);
    let mirrored = reflect(way, normal);
    // In a crowd, less light gets down to the legs.
    let open = mix(0.45, 1.0, smoothstep(0.0, 1.7, in.position.y));
    let sun = SUNLIGHT * sunshine(in.position + 0.03 * normal, open) * saturate(dot(normal, view.sun));

    let diffuse = in.color * (sun + open * mix(BOUNCE, SKYLIGHT, 0.5 + 0.5 * normal.y));
    let around = open * mix(0.6 * BOUNCE, sky(mirrored), smoothstep(-0.25, 0.15, mirrored.y));
    let glint = pow(saturate(dot(normal, normalize(view.sun - way))), mix(14.0, 50.0, in.metal));
    let grazing = pow(1.0 - saturate(dot(normal, -way)), 4.0);
    let mirror = mix(vec3f(0.015), in.color, in.metal) + 0.15 * grazing;
    let color = diffuse * (1.0 - 0.75 * in.metal) + mirror * (around + 3.0 * glint * sun);
    return through_haze(color, in.position);
}
