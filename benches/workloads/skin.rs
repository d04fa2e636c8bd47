//! Skinning the demo's humanoid in mid-stride, on one thread.

use phalanx::animation::skinning::{Mesh, MeshDef, MorphTarget, VertexBuffers};
use phalanx::demo::Humanoid;
use phalanx::math::{Affine, Vec3, Vec4};
use phalanx::{Backend, Executor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Positions,
    /// Positions and normals, as are the cases after `Tangents`.
    Normals,
    Tangents,
    /// Four morph targets move every vertex.
    Morphed,
    /// The worst case: each vertex has four joints, which its neighbours do not share.
    Scattered,
}

pub struct Workload {
    mesh: Mesh,
    palette: Vec<Affine>,
    morph_weights: Vec<f32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
    executor: Executor,
}

impl Workload {
    pub fn new(case: Case, backend: Backend) -> Self {
        let humanoid = Humanoid::new();
        let mesh = mesh(&humanoid, case);
        Self {
            palette: palette(&humanoid),
            morph_weights: vec![0.25; mesh.morph_targets().len()],
            positions: mesh.positions().to_vec(),
            normals: if case == Case::Positions { Vec::new() } else { mesh.normals().to_vec() },
            tangents: if case == Case::Tangents { mesh.tangents().to_vec() } else { Vec::new() },
            mesh,
            executor: Executor::serial().with_backend(backend).unwrap(),
        }
    }

    /// Skins every vertex once, and returns how many there are.
    pub fn run(&mut self) -> usize {
        let out = VertexBuffers::new(&mut self.positions)
            .with_normals(&mut self.normals)
            .with_tangents(&mut self.tangents);
        self.mesh.skin(&self.palette, &self.morph_weights, out, &self.executor).unwrap();
        std::hint::black_box(&self.positions).len()
    }
}

fn mesh(humanoid: &Humanoid, case: Case) -> Mesh {
    let mesh = humanoid.mesh();
    let def = MeshDef::new(mesh.positions()).with_normals(mesh.normals());
    let def = match case {
        Case::Morphed => {
            let target = MorphTarget::new().with_positions(mesh.normals());
            let targets = std::iter::repeat_n(target.with_normals(mesh.normals()), 4);
            let def = def.with_influences(4, mesh.joints(), mesh.weights());
            targets.fold(def, MeshDef::with_morph_target)
        }
        Case::Scattered => {
            let count = 4 * mesh.vertex_count();
            let joints = (0..count).map(|at| (at * 7 % humanoid.skeleton().joint_count()) as u32);
            def.with_influences(4, joints.collect::<Vec<_>>(), vec![0.25; count])
        }
        _ => return Mesh::clone(mesh),
    };
    Mesh::new(def).unwrap()
}

pub fn palette(humanoid: &Humanoid) -> Vec<Affine> {
    let skeleton = humanoid.skeleton();
    let mut local = skeleton.rest_pose().to_vec();
    let mut model = vec![Affine::IDENTITY; local.len()];
    let mut palette = model.clone();
    humanoid.find_clip("run").unwrap().sample(0.25, &mut local).unwrap();
    skeleton.local_to_model(&local, &mut model).unwrap();
    skeleton.skins()[0].write_palette(&model, &mut palette).unwrap();
    palette
}
