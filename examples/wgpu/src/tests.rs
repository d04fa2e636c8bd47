//! These need an adapter. A software one will do.

use phalanx::Executor;
use phalanx::animation::Detail;
use phalanx::animation::skinning::{Mesh, MeshDef, VertexBuffers};
use phalanx::formats::Model;
use phalanx::math::{Affine, Random, Vec3, Vec4};
use wgpu::BufferUsages as Usage;

use crate::battle::{Battle, Instance, Instances};
use crate::camera::Camera;
use crate::figure::Figure;
use crate::gpu::Gpu;
use crate::hoplite;
use crate::shape::{LEVELS, Part, Vertex};

const SIZE: [u32; 2] = [1280, 720];

/// Calls the vertex shaders' `skin` once for each four vectors of `inputs`.
const KERNEL: &str = "
@group(0) @binding(1) var<storage, read> inputs: array<array<vec4f, 4>>;
@group(0) @binding(2) var<storage, read_write> outputs: array<array<vec4f, 2>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&inputs) {
        let in = inputs[id.x];
        let out = skin(in[0].xyz, in[1].xyz, vec4u(in[2]), in[3]);
        outputs[id.x] = array(vec4f(out.position, 1.0), vec4f(normalize(out.normal), 0.0));
    }
}";

fn skin_on_gpu(parts: &[Part], instances: &Instances) -> Vec<[Vec4; 2]> {
    let gpu = Gpu::new(&Gpu::instance(), None).unwrap();
    let vertices: Vec<Vertex> = parts.iter().flat_map(Part::vertices).collect();
    let mut inputs = Vec::new();
    for instance in instances.list {
        inputs.extend(vertices.iter().map(|vertex| {
            let pad = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
            let matrices = vertex.joints.map(|joint| (instance.first_matrix + joint) as f32);
            [pad(vertex.position), pad(vertex.normal), matrices, vertex.weights]
        }));
    }
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.shader(&format!("{}{KERNEL}", include_str!("shaders/skin.wgsl"))),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let bytes = 32 * inputs.len() as u64;
    let buffers = [
        gpu.buffer_of(instances.matrices, Usage::STORAGE),
        gpu.buffer_of(&inputs, Usage::STORAGE),
        gpu.buffer(bytes, Usage::STORAGE | Usage::COPY_SRC),
    ];
    let resources = buffers.each_ref().map(wgpu::Buffer::as_entire_binding);
    let readable = gpu.buffer(bytes, Usage::MAP_READ);

    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &gpu.bind(&pipeline.get_bind_group_layout(0), resources), &[]);
    pass.dispatch_workgroups(inputs.len().div_ceil(64) as u32, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&buffers[2], 0, &readable, 0, bytes);
    gpu.queue.submit([encoder.finish()]);
    bytemuck::pod_collect_to_vec(&gpu.read(&readable).unwrap())
}

fn skin_on_cpu(parts: &[Part], instances: &Instances) -> Vec<(Vec3, Vec3)> {
    let mut skinned = Vec::new();
    for instance in instances.list {
        for Part { mesh, first_matrix, .. } in parts {
            let palette = &instances.matrices[(instance.first_matrix + first_matrix) as usize..];
            let mut positions = vec![Vec3::zero(); mesh.vertex_count()];
            let mut normals = positions.clone();
            let out = VertexBuffers::new(&mut positions).with_normals(&mut normals);
            mesh.skin(palette, &[], out, &Executor::serial()).unwrap();
            skinned.extend(positions.into_iter().zip(normals));
        }
    }
    skinned
}

fn assert_skinned_alike(parts: &[Part], instances: &Instances) {
    let (gpu, cpu) = (skin_on_gpu(parts, instances), skin_on_cpu(parts, instances));
    assert_eq!(gpu.len(), cpu.len());
    for (vertex, (gpu, (position, normal))) in gpu.into_iter().zip(cpu).enumerate() {
        assert!((gpu[0].xyz() - position).mag() < 1e-4, "{vertex}: {gpu:?} against {position:?}");
        assert!((gpu[1].xyz() - normal).mag() < 1e-3, "{vertex}: {gpu:?} against {normal:?}");
    }
}

fn battle(figure: &Figure, strength: usize) -> Battle {
    let mut battle = Battle::new(figure, strength, 1).unwrap();
    battle.simulate(60).unwrap();
    battle
}

fn camera(text: &str) -> Camera {
    text.parse().unwrap()
}

#[test]
fn the_shader_skins_a_battle_as_the_cpu_does() {
    let figure = hoplite::figure().unwrap();
    let mut battle = battle(&figure, 100);
    let frame = battle.pose(&camera("0,1,0,20,12,8"), SIZE, u64::MAX).unwrap();
    assert!((10..100).contains(&frame.soldiers.list.len()), "some are seen and some are culled");
    assert_eq!(frame.weapons.list.len(), frame.soldiers.list.len());
    assert_skinned_alike(&figure.body, &frame.soldiers);
    assert_skinned_alike(&figure.weapon, &frame.weapons);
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
    let part = Part { mesh, triangles: Vec::new(), skin: None, first_matrix: 0, materials };
    let list = &[0, 2].map(|first_matrix| Instance { first_matrix, team: 0 });
    assert_skinned_alike(&[part], &Instances { matrices: &matrices, list, counts: [0; LEVELS] });
}

#[test]
fn culling_hides_nobody_on_screen_and_leaves_the_game_alone() {
    let figure = hoplite::figure().unwrap();
    let [mut watched, unwatched] = [(); 2].map(|()| battle(&figure, 3000));
    let camera = camera("20,1,20,45,10,30");
    let counts = watched.pose(&camera, SIZE, u64::MAX).unwrap().soldiers.counts;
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
    let mut battle = battle(&hoplite::figure().unwrap(), 500);
    let (mut camera, max_bytes) = (camera("0,1,0,0,12,14"), 20 * 60 * 48 + 100);
    for _ in 0..8 {
        camera.orbit(1.0, 0.0);
        battle.simulate(30).unwrap();
        let soldiers = battle.pose(&camera, SIZE, max_bytes).unwrap().soldiers;
        assert_eq!(soldiers.list.len(), 20);
        assert!(size_of_val(soldiers.matrices) as u64 <= max_bytes);
    }
}

#[test]
fn a_model_without_a_mesh_is_refused() {
    let model = Model::from_bytes(br#"{"asset": {"version": "2.0"}, "nodes": [{}]}"#).unwrap();
    assert!(Figure::from_model(&model).err().unwrap().to_string().contains("no mesh"));
}
