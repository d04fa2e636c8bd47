//! Which extensions a file may require.

use crate::formats::LoadError;
use crate::formats::error::quoted;

/// Those that are read.
const READ: &[&str] = &[
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "VRM",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

/// Those that leave nodes, clips and vertices as they are, and so are the renderer's concern.
const FOR_THE_RENDERER: &[&str] = &[
    "ADOBE_materials_clearcoat_specular",
    "ADOBE_materials_clearcoat_tint",
    "ADOBE_materials_thin_transparency",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_materials_bump",
    "EXT_texture_astc",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_blend",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_common",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_materials_volume_scatter",
    "KHR_technique_webgl",
    "KHR_techniques_webgl",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_packing_normalRoughnessMetallic",
    "MSFT_packing_occlusionRoughnessMetallic",
    "MSFT_texture_dds",
    "NV_materials_mdl",
    "VRMC_materials_hdr_emissiveMultiplier",
    "VRMC_materials_mtoon",
];

pub(super) fn check_required(names: &[String]) -> Result<(), LoadError> {
    let is_known = |name: &str| READ.contains(&name) || FOR_THE_RENDERER.contains(&name);
    let Some(name) = names.iter().find(|name| !is_known(name)) else { return Ok(()) };
    let cause = format!("the extension {} is not supported; export without it", quoted(name));
    Err(LoadError::unsupported(cause).at("extensionsRequired"))
}
