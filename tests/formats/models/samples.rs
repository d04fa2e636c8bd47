//! Small files of each format.

#![allow(dead_code, reason = "each test crate uses a part")]

use std::f32::consts::FRAC_1_SQRT_2;

use bytemuck::Pod;
use phalanx::formats::{LoadError, Model};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// The hips move 2 along X and turn 90 degrees about Z, which takes the arm to (2, 2, 0).
pub const BVH: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 0 1 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Arm
  {
    OFFSET 1.0 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .5
0 1 0 0 0 0 0 0 0
2 1 0 9e+001 0 0 0 0 0
";

/// A glTF document and its one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "nodes": nodes, "bufferViews": [], "accessors": []});
        Self { json, buffer: Vec::new() }
    }

    /// A joint bound at (0, 1, 0), which comes before its parent. In a second the clip `wave`
    /// turns it 90 degrees about Z, which takes vertex 0 from (1, 1, 0) to (0, 2, 0).
    ///
    /// Its accessors are: inverse binds, positions, joints, weights, indices, times, rotations.
    pub fn arm() -> Self {
        let mut file = Self::new(json!([
            {"name": "elbow", "translation": [0, 1, 0]},
            {"name": "shoulder", "children": [0]},
            {"name": "sleeve", "mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        ]));
        let down = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., -1., 0., 1_f32];
        file.accessor("MAT4", F32, &[down]);
        file.accessor("VEC3", F32, &[[1_f32, 1., 0.], [0., 1., 0.], [0., 1., 1.]]);
        file.accessor("VEC4", U8, &[[0_u8; 4]; 3]);
        file.accessor("VEC4", F32, &[[0.5_f32, 0., 0., 0.]; 3]);
        file.accessor("SCALAR", U16, &[2_u16, 1, 0]);
        file.accessor("SCALAR", F32, &[0_f32, 1.]);
        file.accessor("VEC4", F32, &[[0., 0., 0., 1.], [0., 0., FRAC_1_SQRT_2, FRAC_1_SQRT_2]]);
        file.json["skins"] = json!([{"name": "rig", "joints": [0], "inverseBindMatrices": 0}]);
        let attributes = json!({"POSITION": 1, "JOINTS_0": 2, "WEIGHTS_0": 3});
        file.json["meshes"] = json!([{"primitives": [{"attributes": attributes, "indices": 4}]}]);
        file.animate(0, "rotation", 5, 6);
        file
    }

    /// Gives it one clip, of one channel.
    pub fn animate(&mut self, node: usize, path: &str, input: usize, output: usize) {
        self.json["animations"] = json!([{
            "name": "wave",
            "samplers": [{"input": input, "output": output}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        }]);
    }

    /// Adds a channel to its clip, with a JSON pointer for a target.
    pub fn point(&mut self, pointer: &str, sampler: Value) {
        let sampler = self.push("/animations/0/samplers", sampler);
        let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
        let target = json!({"path": "pointer", "extensions": extensions});
        self.push("/animations/0/channels", json!({"sampler": sampler, "target": target}));
    }

    /// The arm, whose clip also fades a material for 4 seconds.
    pub fn glowing_arm() -> Self {
        let mut file = Self::arm();
        let times = file.accessor("SCALAR", F32, &[0_f32, 4.0]);
        file.point("/materials/0/alphaCutoff", json!({"input": times, "output": 5}));
        file
    }

    /// The arm as a VRM of version 0, whose clip moves a root.
    pub fn vrm_0_arm() -> Self {
        let bones = json!([{"bone": "leftLowerArm", "node": 0}, {"bone": "jaw", "node": -1}]);
        let mut file =
            Self::arm().with("/extensions", json!({"VRM": {"humanoid": {"humanBones": bones}}}));
        file.animate(1, "rotation", 5, 6);
        file
    }

    pub fn view<T: Pod>(&mut self, elements: &[T]) -> usize {
        let (offset, length) = (self.buffer.len(), size_of_val(elements));
        self.buffer.extend(bytemuck::cast_slice(elements));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.push("/bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": length}))
    }

    pub fn accessor<T: Pod>(&mut self, shape: &str, component: u32, elements: &[T]) -> usize {
        let (view, count) = (self.view(elements), elements.len());
        self.push(
            "/accessors",
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
        )
    }

    pub fn push(&mut self, array: &str, item: Value) -> usize {
        let items = self.json.pointer_mut(array).unwrap().as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    /// Sets the value at a JSON pointer, whose last step may be new.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let (buffer, length) = (&self.buffer, 28 + json.len() + self.buffer.len());
        let header = [*b"glTF", word(2), word(length), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(buffer.len()), b"BIN\0", buffer].concat()
    }

    /// As a `.gltf` whose buffer is at `uri`.
    pub fn text(&self, uri: &str) -> String {
        format!("{:#}", self.clone().with("/buffers/0/uri", json!(uri)).json)
    }

    /// As a `.gltf` that holds its buffer.
    pub fn embedded(&self) -> String {
        let bytes: String = self.buffer.iter().map(|byte| format!("%{byte:02x}")).collect();
        self.text(&format!("data:application/octet-stream,{bytes}"))
    }

    pub fn load(&self) -> Result<Model, LoadError> {
        Model::from_bytes(&self.glb())
    }

    /// The arm, with its vertices in Draco alone.
    pub fn draco_arm() -> Self {
        let draco = "KHR_draco_mesh_compression";
        Self::arm()
            .with("/extensionsRequired", json!([draco]))
            .with("/meshes/0/primitives/0/extensions", json!({draco: {"bufferView": 1}}))
            .with("/accessors/1/bufferView", Value::Null)
    }
}
