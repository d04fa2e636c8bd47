//! Choosing one of a model's clips.

use std::path::Path;
use std::sync::Arc;

use phalanx::animation::Clip;

use crate::failure::Failure;

/// The index of the clip that `choice` stands for.
///
/// That is its index, or else its name, or else its name in another case. Indices come first so
/// that every clip can be reached, even if others are named `0` or `1`.
pub fn choose(clips: &[Arc<Clip>], file: &Path, choice: &str) -> Result<usize, Failure> {
    const MOST_LISTED: usize = 12;
    let names = || clips.iter().map(|clip| clip.name());
    let lowercase = choice.to_lowercase();
    if let Some(index) = choice.parse().ok().filter(|&index| index < clips.len()) {
        return Ok(index);
    }
    let named = |is: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..clips.len()).filter(|&i| is(clips[i].name())))
    };
    let mut found = named(&|name| name == choice);
    if found.is_empty() {
        found = named(&|name| name.to_lowercase() == lowercase);
    }
    if let [first, second, ..] = found[..] {
        return Err(Failure::input(format!(
            "{}: clips {first} and {second} are both named `{choice}`; give an index, or rename one",
            file.display()
        )));
    }
    found.pop().ok_or_else(|| {
        let mut listed: Vec<(usize, &str)> = names().enumerate().collect();
        listed.sort_by_cached_key(|(_, name)| !name.to_lowercase().contains(&lowercase));
        let listed = listed.iter().take(MOST_LISTED).map(|(i, name)| format!("{i} `{name}`"));
        let listed = listed.collect::<Vec<_>>().join(", ");
        let known = match clips.len() {
            0 => "it has none".to_owned(),
            1..=MOST_LISTED => format!("it has {listed}"),
            count => format!("its {count} include {listed}; `phalanx inspect` lists them all"),
        };
        Failure::input(format!("{}: there is no clip `{choice}`; {known}", file.display()))
    })
}
