//! These need an adapter. A software one will do.

use phalanx::Executor;
use phalanx::animation::skinning::{Mesh, MeshDef, VertexBuffers};
use phalanx::animation::{Detail, Instance, Layout, PaletteOptions, Pose};
use phalanx::formats::Model;
use phalanx::math::{Affine, Random, Vec3, Vec4};
use wgpu::BufferUsages as Usage;

use crate::battle::Battle;
use crate::camera::Camera;
use crate::figure::Figure;
use crate::gpu::Gpu;
use crate::hoplite;
use crate::shape::Part;
use crate::table::Lookup;

const SIZE: [u32; 2] = [1280, 720];

/// Runs `CALL` for each vertex of each instance.
const KERNEL: &str = "
struct Input { position: vec4f, normal: vec4f, joints: vec4u, weights: vec4f, root: mat3x4f, words: vec4u }
@group(1) @binding(0) var<storage, read> inputs: array<Input>;
@group(1) @binding(1) var<storage, read_write> outputs: array<array<vec4f, 2>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&inputs) {
        let in = inputs[id.x];
        CALL
    }
}";

/// `tables` are the buffers of the shader's group 0.
fn run_on_gpu(
    shader: &str,
    call: &str,
    tables: &[(&[u8], Usage)],
    parts: &[Part],
    instances: &[Instance],
) -> Vec<[Vec4; 2]> {
    let gpu = Gpu::new(&Gpu::instance(), None).unwrap();
    let mut inputs: Vec<[[u32; 16]; 2]> = Vec::new();
    for &instance in instances {
        inputs.extend(parts.iter().flat_map(Part::vertices).map(|vertex| {
            let pad = |[x, y, z]: [f32; 3]| [x, y, z, 0.0].map(f32::to_bits);
            let own = [
                pad(vertex.position),
                pad(vertex.normal),
                vertex.joints,
                vertex.weights.map(f32::to_bits),
            ];
            [bytemuck::cast(own), bytemuck::cast(instance)]
        }));
    }
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.shader(&format!("{shader}{}", KERNEL.replace("CALL", call))),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let bytes = 32 * inputs.len() as u64;
    let groups = [
        Vec::from_iter(tables.iter().map(|&(bytes, usage)| gpu.buffer_of(bytes, usage))),
        vec![
            gpu.buffer_of(&inputs, Usage::STORAGE),
            gpu.buffer(bytes, Usage::STORAGE | Usage::COPY_SRC),
        ],
    ];
    let readable = gpu.buffer(bytes, Usage::MAP_READ);

    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for (index, buffers) in (0..).zip(&groups) {
        let layout = pipeline.get_bind_group_layout(index);
        let group = match &buffers[..] {
            [first, second] => {
                gpu.bind(&layout, [first, second].map(wgpu::Buffer::as_entire_binding))
            }
            one => gpu.bind(&layout, [one[0].as_entire_binding()]),
        };
        pass.set_bind_group(index, &group, &[]);
    }
    pass.dispatch_workgroups(inputs.len().div_ceil(64) as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&groups[1][1], 0, &readable, 0, bytes);
    gpu.queue.submit([encoder.finish()]);
    bytemuck::pod_collect_to_vec(&gpu.read(&readable).unwrap())
}

fn skin_on_gpu(
    parts: &[Part],
    matrices: &[Affine],
    lookup: Lookup,
    instances: &[Instance],
) -> Vec<[Vec4; 2]> {
    let call = "let out = skin(in.position.xyz, in.normal.xyz, Instance(in.root, in.words), in.joints, in.weights);
        outputs[id.x] = array(vec4f(out.position, 1.0), vec4f(normalize(out.normal), 0.0));";
    let tables = [
        (bytemuck::cast_slice(matrices), Usage::STORAGE),
        (bytemuck::bytes_of(&lookup), Usage::UNIFORM),
    ];
    run_on_gpu(include_str!("shaders/skin.wgsl"), call, &tables, parts, instances)
}

fn skin_on_cpu(parts: &[Part], palettes: impl Iterator<Item = Vec<Affine>>) -> Vec<(Vec3, Vec3)> {
    let mut skinned = Vec::new();
    for palette in palettes {
        for Part { mesh, first_matrix, .. } in parts {
            let mut positions = vec![Vec3::zero(); mesh.vertex_count()];
            let mut normals = positions.clone();
            let out = VertexBuffers::new(&mut positions).with_normals(&mut normals);
            mesh.skin(&palette[*first_matrix as usize..], &[], out, &Executor::serial()).unwrap();
            skinned.extend(positions.into_iter().zip(normals));
        }
    }
    skinned
}

/// The greatest distances between their positions, and between their normals.
fn errors(gpu: &[[Vec4; 2]], cpu: &[(Vec3, Vec3)]) -> [f32; 2] {
    assert!(
        gpu.len() == cpu.len()
            && !gpu.is_empty()
            && gpu.as_flattened().iter().all(|it| it.mag().is_finite())
    );
    gpu.iter().zip(cpu).fold([0.0; 2], |worst, (gpu, &(position, normal))| {
        [worst[0].max((gpu[0].xyz() - position).mag()), worst[1].max((gpu[1].xyz() - normal).mag())]
    })
}

#[track_caller]
fn assert_alike(gpu: &[[Vec4; 2]], cpu: &[(Vec3, Vec3)]) {
    let [position, normal] = errors(gpu, cpu);
    assert!(position < 1e-4 && normal < 1e-3, "{position} {normal}");
}

fn battle(figure: &Figure, strength: usize, near: usize) -> Battle {
    let mut battle = Battle::new(figure, strength, near, 1).unwrap();
    battle.simulate(60).unwrap();
    battle
}

fn camera(text: &str) -> Camera {
    text.parse().unwrap()
}

#[test]
fn the_shader_skins_a_battle_as_the_cpu_does() {
    let figure = hoplite::figure().unwrap();
    let mut battle = battle(&figure, 100, 30);
    let frame = battle.pose(&camera("0,1,0,20,12,8"), SIZE, u64::MAX).unwrap();
    let (near, far, table) = (&frame.levels[0], &frame.levels[2], frame.shared.unwrap());
    let own = near
        .soldiers
        .iter()
        .map(|it| frame.palettes[it.words[0] as usize * frame.stride..][..frame.stride].to_vec());
    let on_gpu =
        skin_on_gpu(&figure.body, frame.palettes, Lookup::palettes(frame.stride), near.soldiers);
    assert_alike(&on_gpu, &skin_on_cpu(&figure.body, own));
    let on_gpu = skin_on_gpu(&figure.weapon, frame.palettes, Lookup::RIGID, near.weapons);
    assert_alike(
        &on_gpu,
        &skin_on_cpu(&figure.weapon, near.weapons.iter().map(|it| vec![it.root])),
    );

    for (parts, first) in [(&figure.body, 0), (&figure.weapon, frame.hand)] {
        let blend = |it| {
            Vec::from_iter((first..table.stride()).map(|matrix| table.blend(it, matrix).unwrap()))
        };
        let on_gpu = skin_on_gpu(
            parts,
            table.matrices(),
            Lookup::shared(table.stride(), first),
            far.soldiers,
        );
        assert_alike(&on_gpu, &skin_on_cpu(parts, far.soldiers.iter().map(blend)));
    }
}

#[test]
fn shared_poses_on_the_gpu_are_near_the_cpus_own_poses() {
    let (figure, camera) = (hoplite::figure().unwrap(), camera("0,1,0,0,80,10"));
    // They have not met yet, so nobody has a layer or IK.
    let [mut shared, mut own] = [0, 8].map(|near| {
        let mut battle = Battle::new(&figure, 8, near, 1).unwrap();
        let kind = battle.skirmish.kind();
        let roots = battle.skirmish.world_mut().kind_mut(kind).unwrap().crowd_mut().roots_mut();
        roots
            .iter_mut()
            .zip(0u8..)
            .for_each(|(root, at)| root.set_translation(Vec3::unit_x() * f32::from(at)));
        for soldier in Vec::from_iter(battle.skirmish.soldiers().rows().handles()) {
            battle.skirmish.world_mut().set_noticeable(soldier, false).unwrap();
        }
        battle.simulate(50).unwrap();
        battle
    });
    let [shared, own] = [&mut shared, &mut own].map(|it| it.pose(&camera, SIZE, u64::MAX).unwrap());
    let on_gpu = |parts, first| {
        let lookup = Lookup::shared(shared.shared.unwrap().stride(), first);
        skin_on_gpu(parts, shared.shared.unwrap().matrices(), lookup, shared.levels[2].soldiers)
    };
    let bodies = skin_on_cpu(&figure.body, own.palettes.chunks(own.stride).map(<[_]>::to_vec));
    let weapons = skin_on_cpu(&figure.weapon, own.levels[0].weapons.iter().map(|it| vec![it.root]));
    let found = [
        errors(&on_gpu(&figure.body, 0), &bodies),
        errors(&on_gpu(&figure.weapon, shared.hand), &weapons),
    ];
    assert!(found.iter().all(|[metres, _]| *metres < 0.02), "{found:?}");
}

#[test]
fn the_manuals_shaders_skin_as_the_cpu_does() {
    let (figure, manual) =
        (hoplite::figure().unwrap(), include_str!("../../../docs/integration.md"));
    let shaders = Vec::from_iter(
        manual.split("```wgsl").skip(1).map(|rest| rest.split("```").next().unwrap()),
    );
    let mut crowd = battle(&figure, 20, 20).skirmish.soldiers().crowd().clone();
    let [matrices, similarities] = [Layout::RowMajor3x4, Layout::Similarity].map(|layout| {
        let options = PaletteOptions::default().with_layout(layout);
        let mut floats = vec![0.0; crowd.palette_len(&options).unwrap()];
        crowd.write_palettes(&options, &mut floats, &Executor::serial()).unwrap();
        floats
    });
    let want =
        skin_on_cpu(&figure.body, bytemuck::cast_slice(&matrices).chunks(60).map(<[_]>::to_vec));
    let instances = Vec::from_iter(
        (0..20).map(|row| Instance { root: Affine::IDENTITY, words: [row * 60; 4] }),
    );
    let call =
        "outputs[id.x][0] = vec4f(skin(in.position.xyz, in.words.x, in.joints, in.weights), 1.0);";
    for (shader, floats) in [(shaders[0], &matrices), (shaders[1], &similarities)] {
        let tables = [(bytemuck::cast_slice(floats), Usage::STORAGE)];
        assert!(
            errors(&run_on_gpu(shader, call, &tables, &figure.body, &instances), &want)[0] < 1e-4
        );
    }
}

#[test]
fn the_shader_agrees_under_shear_and_mirroring() {
    let mut random = Random::new(7);
    let mut vector = || Vec3::from([(); 3].map(|()| random.real(-0.3, 0.3)));
    let matrices = [1.0, 1.0, -2.0, -2.0].map(|x| {
        let [x, y, z] = [Vec3::unit_x() * x, Vec3::unit_y(), Vec3::unit_z() * 3.0];
        Affine::from_columns(x + vector(), y + vector(), z + vector(), vector())
    });
    let points: Vec<_> = (0..50).map(|_| vector().normalized()).collect();
    let def = MeshDef::new(points.clone()).with_normals(points);
    let mesh = Mesh::new(def.with_influences(2, [0, 1].repeat(50), [0.3, 0.7].repeat(50))).unwrap();
    let materials = vec![bytemuck::Zeroable::zeroed(); 50];
    let part =
        Part { mesh, triangles: Vec::new(), skin: None, rigid: None, first_matrix: 0, materials };
    let (parts, instances) =
        ([part], [0, 1].map(|place| Instance { root: Affine::IDENTITY, words: [place; 4] }));
    let on_gpu = skin_on_gpu(&parts, &matrices, Lookup::palettes(2), &instances);
    assert_alike(&on_gpu, &skin_on_cpu(&parts, matrices.chunks(2).map(<[_]>::to_vec)));
}

#[test]
fn culling_hides_nobody_on_screen_and_leaves_the_game_alone() {
    let figure = hoplite::figure().unwrap();
    let [mut watched, unwatched] = [(); 2].map(|()| battle(&figure, 10_000, 400));
    let camera = camera("20,1,20,45,10,30");
    let levels = watched.pose(&camera, SIZE, u64::MAX).unwrap().levels;
    let counts = Vec::from_iter(levels.iter().map(|level| level.soldiers.len()));
    assert!(!counts.contains(&0), "every level is in use: {counts:?}");

    let crowd = watched.skirmish.soldiers().crowd();
    let is_hidden = |soldier: &_| crowd.detail(*soldier).unwrap() == Detail::HIDDEN;
    let hidden: Vec<_> = crowd.rows().handles().filter(is_hidden).collect();
    assert!(hidden.len() > 500);
    for soldier in hidden {
        let chest = crowd.root(soldier).unwrap().transform_point(Vec3::unit_y());
        let clip = camera.view_projection(SIZE) * chest.into_homogeneous_point();
        assert!(clip.x.abs().max(clip.y.abs()) > clip.w);
    }
    let [watched, unwatched] = [watched, unwatched].map(|mut battle| {
        battle.simulate(10).unwrap();
        battle.skirmish.world_mut().state_hash()
    });
    assert_eq!(watched, unwatched);
}

#[test]
fn palettes_fit_a_small_buffer_as_the_camera_turns() {
    let mut battle = battle(&hoplite::figure().unwrap(), 500, 500);
    let (mut camera, max_bytes) = (camera("0,1,0,0,12,14"), 20 * 60 * 48 + 100);
    for _ in 0..8 {
        camera.orbit(1.0, 0.0);
        battle.simulate(30).unwrap();
        let frame = battle.pose(&camera, SIZE, max_bytes).unwrap();
        assert_eq!(frame.levels[0].soldiers.len() + frame.levels[1].soldiers.len(), 20);
        assert!(size_of_val(frame.palettes) as u64 <= max_bytes);
        assert_eq!(battle.skirmish.world().scene(Pose::Drawn).visible().count(), 20);
    }
}

#[test]
fn a_model_without_a_mesh_is_refused() {
    let model = Model::from_bytes(br#"{"asset": {"version": "2.0"}, "nodes": [{}]}"#).unwrap();
    assert!(Figure::from_model(&model).err().unwrap().to_string().contains("no mesh"));
}

#[test]
fn a_scenarios_kinds_are_drawn_whole_near_and_far() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../siege/siege.toml");
    let mut siege = crate::scenario::Scenario::load(path.as_ref(), 100).unwrap();
    siege.simulate(5).unwrap();
    let (bodies, attacker) =
        (std::mem::take(&mut siege.bodies), siege.world.find_kind("attacker").unwrap().index());
    assert!(bodies.iter().all(|body| !body.is_empty()) && !siege.scenery.is_empty());
    let frames = siege.pose(&camera("0,1,30,0,20,30"), SIZE, u64::MAX).unwrap();
    let (frame, body) = (&frames[attacker], &bodies[attacker]);
    let (near, far) = (&frame.levels[0], &frame.levels[2]);
    let own = near
        .soldiers
        .iter()
        .map(|it| frame.palettes[it.words[0] as usize * frame.stride..][..frame.stride].to_vec());
    // The normals of a part that is shrunk to a point mean nothing.
    let worn = &body[..body.iter().position(|it| it.rigid == Some(1)).unwrap()];
    assert_alike(
        &skin_on_gpu(worn, frame.palettes, Lookup::palettes(frame.stride), near.soldiers),
        &skin_on_cpu(worn, own),
    );
    assert!(
        far.extras.len() > 100
            && far.extras.iter().all(|[team, lacking]| *team == 0 && lacking.count_ones() == 2)
    );
}
