//! Putting character files and scenarios in an exported game, baked and under their own paths.

use godot::classes::{
    ClassDb, EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin,
};
use godot::prelude::*;

use crate::files::Source;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct PhalanxEditorPlugin {
    exporter: Option<Gd<PhalanxExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for PhalanxEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = PhalanxExporter::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct PhalanxExporter {
    baked: Vec<GString>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for PhalanxExporter {
    fn get_name(&self) -> GString {
        "phalanx".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        self.baked.clear();
        self.bake_folder(&"res://".into());
    }

    /// The preset's filters may take in a source too.
    fn export_file(&mut self, path: GString, _: GString, _: PackedStringArray) {
        if self.baked.contains(&path) {
            self.base_mut().skip();
        }
    }

    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

impl PhalanxExporter {
    fn bake_folder(&mut self, folder: &GString) {
        if FileAccess::file_exists(&folder.path_join(".gdignore")) {
            return;
        }
        let list = |method: &str| {
            let names: PackedStringArray = ClassDb::singleton()
                .class_call_static("DirAccess", method, &[folder.to_variant()])
                .to();
            Vec::from_iter(
                names
                    .as_slice()
                    .iter()
                    .filter(|name| !name.begins_with("."))
                    .map(|name| folder.path_join(name)),
            )
        };
        for path in list("get_files_at") {
            let bytes = match path.get_extension().to_lower().to_string().as_str() {
                "phx" => FileAccess::get_file_as_bytes(&path),
                "toml" => match Source::new(&path).load() {
                    Ok(project) => project.bake().into(),
                    Err(cause) => {
                        godot_warn!(
                            "phalanx: {path} is not baked, as it is no sound character file or scenario:\n{cause}"
                        );
                        continue;
                    }
                },
                _ => continue,
            };
            self.base_mut().add_file(&path, &bytes, false);
            self.baked.push(path);
        }
        list("get_directories_at").iter().for_each(|inner| self.bake_folder(inner));
    }
}
