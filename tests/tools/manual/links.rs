//! Links and pictures lead somewhere.

use super::*;

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
}

#[test]
fn every_link_resolves_and_every_page_is_linked() {
    let (pages, mut broken, mut linked) = (files(".md"), Vec::new(), Vec::new());
    for (path, page) in &pages {
        let prose = parse(page).1.join("\n");
        let links = prose.split("](").skip(1).map(|it| it.split(')').next().unwrap());
        for link in links.filter(|it| !it.starts_with("https://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap_or_default();
                parse(&text).1.iter().any(|it| it.starts_with('#') && anchor(it) == section)
            };
            if !target.exists() || !(section.is_empty() || has_section()) {
                broken.push(format!("{}: {link}", path.display()));
            }
            linked.extend(target.canonicalize().ok().filter(|_| !file.is_empty()));
        }
    }
    assert_eq!(broken, [""; 0]);
    assert!(linked.len() > 200);
    for (path, _) in pages.iter().filter(|it| it.0.starts_with(Path::new(ROOT).join("docs"))) {
        assert!(linked.contains(&path.canonicalize().unwrap()), "nothing leads to {path:?}");
    }
}
