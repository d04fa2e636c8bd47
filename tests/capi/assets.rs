//! Models and trees.

use std::ffi::{CStr, CString};

use crate::support::*;

#[test]
fn joints_keep_the_engines_own_indices() {
    let Arm { model, slide, .. } = arm();
    let info = info!(PhxModelInfo, phx_model_info(model));
    assert_eq!((info.joint_count, info.skin_count), (3, 1));
    let hand = info!(PhxJointInfo, phx_model_joint_info(model, HAND));
    assert_eq!((&*text(hand.name), hand.parent, hand.place), ("hand", ELBOW as i32, 2));
    let base: u32 = get!(phx_model_find_joint(model, c"base".as_ptr()));
    assert_eq!(base, BASE);
    gives!(PHX_NOT_FOUND, phx_model_find_joint(model, c"foot".as_ptr(), &mut 0));
    let skin = list!(PhxSkinJoint, phx_model_skin_joints(model, 0), size_of::<PhxSkinJoint>());
    assert_eq!((skin.len(), skin[0].joint), (1, HAND));
    let clip = info!(PhxClipInfo, phx_model_clip_info(model, slide));
    assert_eq!((&*text(clip.name), clip.start, clip.end), ("slide", 0.0, 1.0));

    let copy: PhxClip = get!(phx_model_copy_clip(model, c"copy".as_ptr(), model, slide));
    let found: PhxClip = get!(phx_model_find_clip(model, c"copy".as_ptr()));
    assert!(copy == found && copy != slide);
    ok!(phx_model_destroy(model));
    gives!(PHX_STALE_ID, phx_model_destroy(model));
}

#[test]
fn models_and_trees_load_from_paths_and_from_memory() {
    let bvh = "HIERARCHY\nROOT hips\n{\nOFFSET 0 0 0\nCHANNELS 1 Yposition\n}\n\
               MOTION\nFrames: 2\nFrame Time: 1\n0\n1\n";
    let folder = tempfile::tempdir().unwrap();
    let write = |name, content| {
        let path = folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        CString::new(path.to_str().unwrap()).unwrap()
    };
    let (model_path, tree_path) = (write("a.bvh", bvh), write("b.xml", INCLUDED));
    let from_path: PhxModel = get!(phx_model_load(model_path.as_ptr()));
    let from_memory =
        get!(phx_model_from_bytes(bvh.as_ptr().cast::<c_void>(), bvh.len(), None, null_mut()));
    for model in [from_path, from_memory] {
        assert_eq!(info!(PhxClipInfo, phx_model_clip_info(model, PhxClip { id: 1 })).end, 1.0);
    }
    let mut def = def!(phx_default_load_def, scale: 2.0);
    let bytes = bvh.replace("OFFSET 0 0 0", "OFFSET 3 0 0");
    let scaled: PhxModel =
        get!(phx_model_from_bytes_with(bytes.as_ptr().cast(), bytes.len(), &def, None, null_mut()));
    let rest = info!(PhxJointInfo, phx_model_joint_info(scaled, 0)).rest;
    assert_eq!(bytemuck::cast::<_, [f32; 10]>(rest)[0], 6.0);
    let clip: PhxClip =
        get!(phx_model_retarget_clip(scaled, c"rise".as_ptr(), from_path, PhxClip { id: 1 }));
    assert_eq!(text(info!(PhxClipInfo, phx_model_clip_info(scaled, clip)).name), "rise");
    def.max_bytes = 10;
    gives!(PHX_BAD_DATA, phx_model_load_with(model_path.as_ptr(), &def, &mut PhxModel::default()));
    gives!(PHX_BAD_DATA, phx_model_load(tree_path.as_ptr(), &mut PhxModel::default()));

    let mut tree: PhxTree = get!(phx_tree_load(tree_path.as_ptr()));
    ok!(phx_tree_destroy(tree));
    gives!(PHX_STALE_ID, phx_tree_destroy(tree));

    let xml = r#"<root BTCPP_format="4"><include path="b.xml"/></root>"#;
    let (name, bytes) = (c"a.xml".as_ptr(), xml.as_ptr().cast());
    gives!(PHX_BAD_DATA, phx_tree_from_bytes(name, bytes, xml.len(), None, null_mut(), &mut tree));
    assert!(message().contains("b.xml"));
    ok!(phx_tree_from_bytes(name, bytes, xml.len(), Some(include), null_mut(), &mut tree));
}

const INCLUDED: &str =
    r#"<root BTCPP_format="4"><BehaviorTree ID="B"><AlwaysSuccess/></BehaviorTree></root>"#;

unsafe extern "C-unwind" fn include(
    _: *mut c_void,
    path: *const c_char,
    bytes: *mut *const c_void,
    size: *mut usize,
) -> PhxBool {
    unsafe {
        (*bytes, *size) = (INCLUDED.as_ptr().cast(), INCLUDED.len());
        (CStr::from_ptr(path) == c"b.xml").into()
    }
}
