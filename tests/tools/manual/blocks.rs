//! Blocks of Rust are compiled, and those of TOML and XML load.

use phalanx::formats::TreeFiles;
use phalanx::project::{Project, ProjectOptions};
use phalanx::world::{AnimationNode, World, WorldOptions};
use serde_json::Value;

use super::*;

const EMPTY_TREE: &str =
    "<root BTCPP_format='4'><BehaviorTree ID='Patrol'><AlwaysSuccess/></BehaviorTree></root>";

/// Calls `check` with the page and the fence of each block in a language, and returns how many they are.
fn each_block(language: &str, check: impl Fn(&Path, &Block)) -> usize {
    let own = |it: &&Block| it.fence.split(',').next() == Some(language);
    let count = |(path, page): &(PathBuf, String)| {
        parse(page).0.iter().filter(own).map(|block| check(path, block)).count()
    };
    files(".md").iter().map(count).sum()
}

#[test]
fn every_block_of_rust_is_a_doctest_or_is_quoted_from_the_source() {
    let sources = files(".rs");
    let count = each_block("rust", |page, block| {
        let included = format!("../{}\")", page.strip_prefix(ROOT).unwrap().display());
        let is_doctest = sources.iter().flat_map(|it| it.1.lines()).any(|line| {
            line.contains("doc = include_str!") && line.contains(&included.replace('\\', "/"))
        });
        let is_quoted = || sources.iter().any(|it| it.1.contains(block.text.trim_end()));
        assert!(["rust", "rust,no_run"].contains(&block.fence), "{page:?}: {}", block.fence);
        assert!(is_doctest || is_quoted(), "{page:?}: {}", block.text);
    });
    assert!(count > 40);
}

/// The siege's soldier with one clip, as Mixamo's files have.
fn one_clip(name: &str) -> Vec<u8> {
    let glb = fs::read(siege("models/soldier.glb")).unwrap();
    let (head, rest) = glb.split_at(20);
    let (json, tail) = rest.split_at(u32::from_le_bytes(head[12..16].try_into().unwrap()) as usize);
    let mut document: Value = serde_json::from_slice(json).unwrap();
    let clip = ["walk", "run"].into_iter().find(|it| name.to_lowercase().contains(it));
    document["animations"]
        .as_array_mut()
        .unwrap()
        .retain(|it| it["name"] == clip.unwrap_or("idle"));
    let mut shorter = document.to_string().into_bytes();
    shorter.resize(json.len(), b' ');
    [head, &shorter, tail].concat()
}

/// What stands in for the files that the manual names.
fn stand_in(name: &str) -> std::io::Result<Vec<u8>> {
    let found = [siege(name), siege("models").join(name)].into_iter().find(|it| it.exists());
    match (found, name.rsplit('.').next().unwrap()) {
        (Some(path), _) => fs::read(path),
        (_, "fbx") => Ok(one_clip(name)),
        (_, "glb") => fs::read(siege("models/soldier.glb")),
        _ => Ok(EMPTY_TREE.into()),
    }
}

#[test]
fn every_block_of_toml_loads() {
    let count = each_block("toml", |page, block| {
        if block.text.starts_with("[dependencies]") {
            toml::de::DeTable::parse(&block.text).unwrap();
        } else if !page.ends_with("tutorial.md") {
            let mut world: World = World::new(WorldOptions::default(), ()).unwrap();
            let added =
                Project::from_bytes("a.toml", &block.text, &ProjectOptions::default(), stand_in)
                    .and_then(|it| it.add_to(&mut world, |nodes| nodes));
            assert_eq!(
                added.map(|it| it.warnings).map_err(|it| it.to_string()),
                Ok(vec![]),
                "{page:?}"
            );
        }
    });
    assert!(count > 10);
}

#[test]
fn every_block_of_xml_loads() {
    let count = each_block("xml", |page, Block { text, .. }| {
        let whole = match text.starts_with("<root") {
            true => text.clone(),
            false => EMPTY_TREE.replace("<AlwaysSuccess/>", text),
        };
        let files = TreeFiles::from_bytes("a.xml", whole, |_| Ok(EMPTY_TREE.into())).unwrap();
        let found = AnimationNode::check(files.trees());
        assert!(
            !found.iter().any(|it| it.severity() == phalanx::behavior::Severity::Error),
            "{page:?}: {found:?}"
        );
    });
    assert!(count > 5);
}
