//! The tutorial, followed as it is written.

use std::process::Command;

use super::*;

/// Writes its files and runs its commands, and returns each command with its output.
fn follow(name: &str, builds: bool) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_phalanx")).parent().unwrap();
    let run = |line: &str| {
        let line = line.replace("--inspect", "--inspect --no-browser --steps 5");
        let output = Command::new("sh")
            .args(["-c", &line])
            .current_dir(&folder)
            .env("PHALANX", ROOT)
            .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
            .env("CARGO_INSTALL_ROOT", &folder)
            .env("CARGO_TARGET_DIR", folder.with_extension("build"))
            // The results are the same, and the builds take a tenth of the time.
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
            .output()
            .unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        let is_calm = !(line.starts_with("phalanx") && errors.contains("warning"));
        assert!(output.status.success() && is_calm, "{line}: {errors}");
        (line, String::from_utf8(output.stdout).unwrap())
    };

    let (page, mut outputs) = (include_str!("../../../docs/tutorial.md"), Vec::new());
    for Block { lead, fence, text } in parse(page).0 {
        if fence == "sh" {
            let is_quick = |it: &&str| it.starts_with("phalanx ") || it.starts_with("cp ");
            outputs.extend(text.lines().filter(|it| builds || is_quick(it)).map(run));
            continue;
        }
        let mut quoted = lead.rsplit('`').skip(1).step_by(2);
        let above = lead.contains("put this above").then(|| quoted.next().unwrap());
        let path = folder.join(quoted.next().unwrap());
        let old = fs::read_to_string(&path).unwrap_or_default();
        let new = match above.map(|it| old.lines().find(|line| line.contains(it)).unwrap()) {
            Some(line) => old.replace(line, &(text + line)),
            None if lead.contains("add to `") => old + &text,
            None => text,
        };
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, new).unwrap();
    }
    outputs
}

fn line<'a>(outputs: &'a [(String, String)], command: &str, with: &str) -> &'a str {
    let output = &outputs.iter().find(|it| it.0.contains(command)).unwrap().1;
    output.lines().find(|it| it.contains(with)).unwrap_or_else(|| panic!("{output}"))
}

#[test]
fn its_soldiers_fight_and_go_on_from_a_save() {
    let outputs = follow("tutorial", false);
    assert_eq!(line(&outputs, "--load", "hash"), line(&outputs, "--steps 600", "hash"));
    assert_ne!(line(&outputs, "--load", "hash"), line(&outputs, "--save", "hash"));
    assert!(line(&outputs, "--steps 600", "base:").contains("dead"));
}

#[test]
#[ignore = "it builds the library three times"]
fn its_programs_in_rust_and_c_print_the_same() {
    let outputs = follow("tutorial-with-builds", true);
    assert_eq!(line(&outputs, "cargo run", "blows"), line(&outputs, "build/game", "blows"));
    assert!(!line(&outputs, "cargo run", "blows").starts_with("0 "));
}
