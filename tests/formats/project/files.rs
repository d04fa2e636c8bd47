//! Where files are found, and how they may have been saved.

use super::*;
use crate::saved::{folder, forms};

#[test]
fn files_give_the_same_game_and_lines_however_they_were_saved() {
    let clean = run(&mut Files::yard().world("yard.toml"), 20);
    for form in forms() {
        let save = |files: Files, name| files.with(name, form(Files::yard().text(name)));
        assert_eq!(
            run(
                &mut ["yard.toml", "walker.toml"]
                    .into_iter()
                    .fold(Files::yard(), save)
                    .world("yard.toml"),
                20
            ),
            clean
        );
    }
    for form in [forms()[1], forms()[2], forms()[6]] {
        assert!(
            Files::yard().with("a.toml", form("model = 'walker.glb'\n\nnäme = 1")).errors("a.toml")
                [0]
            .starts_with("a.toml:3")
        );
    }
    assert!(
        Files::yard().with("a.toml", b"\n# \xE4\n").errors("a.toml")[0]
            .contains("save the file as UTF-8")
    );
}

#[test]
fn paths_start_from_their_own_file_and_stay_in_the_folder() {
    let (root, yard) = (folder(), Files::yard());
    let moved = yard.0.iter().map(|(name, bytes)| {
        (
            format!("game/{}{name}", if name.starts_with("yard") { "" } else { "Ünits/" }),
            bytes.clone(),
        )
    });
    let files = Files(moved.collect())
        .with("outside.glb", &*yard.0["walker.glb"])
        .with("game/far.toml", "model = '../outside.glb'");
    let files = files.edit(
        "game/yard.toml",
        "\"walker.toml\", blue = \"walker.toml\"",
        "'Ünits\\walker.toml', blue = './Ünits/../Ünits/walker.toml'",
    );
    files.with("game/case.toml", "model = 'Ünits/Walker.GLB'").write(root.path());
    let path = |name| root.path().join("game").join(name);
    let project = Project::load(path("yard.toml")).unwrap();
    assert_eq!(project.kinds()[1].tree_path(), Some(&*path("Ünits/walker.xml")));
    assert_eq!(run(&mut project.world().unwrap(), 5), run(&mut yard.world("yard.toml"), 5));

    let refusal = |name| Project::load(path(name)).unwrap_err().to_string();
    let ignores_case = path("Ünits/Walker.GLB").exists();
    assert!(ignores_case || refusal("case.toml").ends_with("did you mean `walker.glb`?"));
    assert!(refusal("Ünits").contains("not a regular file"));
    assert!(
        refusal("far.toml").starts_with(&*path("far.toml").to_string_lossy())
            && refusal("far.toml").contains("outside")
    );
    Project::load_with(
        path("far.toml"),
        &ProjectOptions::default().with_allowed_folder(root.path()),
    )
    .unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside.glb", path("link.glb")).unwrap();
        std::fs::write(path("link.toml"), "model = 'link.glb'").unwrap();
        assert!(refusal("link.toml").contains("outside"));
    }
}

#[test]
fn a_host_is_asked_for_each_file_by_its_whole_path() {
    let (files, mut asked) = (Files::yard(), Vec::new());
    let read = |name: &str| {
        asked.push(name.to_owned());
        Ok(files.0[&name["pak/a/".len()..]].clone())
    };
    let project = Project::from_bytes(
        "pak/a/yard.toml",
        &files.0["yard.toml"],
        &ProjectOptions::default(),
        read,
    )
    .unwrap();
    assert_eq!(
        asked,
        ["walker.toml", "walker.xml", "fight.xml", "walker.glb", "yard.map"]
            .map(|it| format!("pak/a/{it}"))
    );
    assert_eq!(
        (project.kinds()[0].tree_path(), project.bake()),
        (None, files.load("yard.toml").unwrap().bake())
    );
}
