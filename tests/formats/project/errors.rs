//! Files that are refused.

use super::*;

/// The start of the line of an error at this text of a file.
fn place(files: &Files, name: &str, text: &str) -> String {
    format!(
        "{name}:{}: error: ",
        1 + files.text(name).lines().position(|line| line.contains(text)).unwrap()
    )
}

#[test]
fn each_slip_is_one_error_with_its_line_and_the_nearest_name() {
    let character = [
        ("tolerance =", "tolerence =", "no key `tolerence` here; did you mean `tolerance`?"),
        ("noticed = true", "Noticed = true", "did you mean `noticed`?"),
        ("mass = 70", "mass = '70'", "`mass`: invalid type"),
        ("interval = 2", "interval = 0.25", "expected a whole number"),
        ("radius = 0.2", "radus = 0.2", "did you mean `radius`?"),
        ("offset = [0, 0.25, 0]", "offset = [0, 0.25, 0, 1]", "three finite numbers"),
        ("mode = \"additive\"", "mode = \"add\"", "`additive`"),
        ("idle = \"Idle\"", "idle = \"Idel\"", "no clip `Idel`; did you mean `Idle`?"),
        ("start = 0.5, end = 1", "start = 0.5, end = 3", "lasts 2 s"),
        ("joint = \"hips\"", "joint = \"hip\"", "no joint `hip`; did you mean `hips`?"),
        ("raise = 0.25", "raise = 0.75", "lasts 0.5 s"),
        ("step = { walk", "step = { wakl", "no clip named `wakl`; did you mean"),
        ("idle = 0, raise = 1", "idle = 0, raise = [1, 2]", "a number for each parameter"),
        ("spine = 1, head", "spin = 1, head", "did you mean `spine`?"),
        ("hand = \"right_hand\"", "hand = \"Right_Hand\"", "did you mean `right_hand`?"),
        ("hat = false", "hut = false", "did you mean `hat`?"),
        ("start = \"going\"", "start = \"gong\"", "did you mean `going`?"),
        ("to = \"lunging\"", "to = \"lungin\"", "did you mean `lunging`?"),
        ("clip = \"lunge\"", "clip = \"raisse\"", "did you mean `raise`?"),
        ("hp < 90", "hq < 90", "did you mean `hp`?"),
        ("hp / 100", "hp /", "parameter `mood`"),
        ("after = 0.9", "after = 9", "from 0 to 1"),
        ("rival = { type = \"handle\"", "rival = { type = \"handle\", value = 1", "no handle"),
        ("\"left_lower_arm\", ", "", ""),
        ("field_of_view = 300", "field_of_view = 400", "0 to 360"),
        ("version = 1", "version = 2", "reads 1"),
        ("model = \"walker.glb\"", "model = \"nothing.glb\"", "`nothing.glb`"),
        ("model = \"walker.glb\"", "model = \"../walker.glb\"", "outside the project's folder"),
        ("tree = \"walker.xml\"", "tree = \"/walker.xml\"", "outside the project's folder"),
        ("title = \"nobody\"", "title = “nobody”", "curly quotes"),
    ];
    let scenario = [
        ("kind = \"red\"", "kind = \"rde\"", "did you mean `red`?"),
        ("team = \"blues\"", "team = \"blue\"", "did you mean `blues`?"),
        ("allied = \"friends\"", "allied = \"fiends\"", "did you mean `friends`?"),
        ("hp = 150", "hq = 150", "did you mean `hp`?"),
        ("hp = 150", "hp = 'much'", "no f32"),
        ("rival = \"champion\"", "rival = \"champ\"", "did you mean `champion`?"),
        ("count = 4", "count = -4", "`count`"),
        ("cell = 1,", "scale = 2,", "a map has no `scale`"),
        ("red = \"walker.toml", "red = \"walker.glb", "`phalanx new`"),
        ("file = \"yard.map\"", "file = \"walker.xml\"", "`walker.xml`"),
    ];
    let all = character
        .map(|it| ("walker.toml", it))
        .into_iter()
        .chain(scenario.map(|it| ("yard.toml", it)));
    for (name, (old, new, cause)) in all {
        let (start, errors) =
            (place(&Files::yard(), name, old), Files::yard().edit(name, old, new).errors(name));
        assert!(
            matches!(&errors[..], [only] if only.starts_with(&start) && only.contains(cause)),
            "{new}: {errors:#?}"
        );
    }
}

#[test]
fn errors_of_all_sorts_and_files_come_at_once() {
    let slips = [
        ("fight.xml", "state=\"strike\"/>", "state=\"strik\"/>"),
        ("walker.toml", "turn = 0", "trun = 0"),
        ("walker.toml", "\"Idle\"", "\"Idel\""),
        ("walker.toml", "hp < 90", "hq < 90"),
        ("walker.toml", "\"right_hand\"", "\"hand\""),
        ("walker.toml", "mass = 70", "mass = true"),
        ("yard.toml", "seed", "sed"),
        ("yard.toml", "hp = 150", "hq = 150"),
    ];
    let errors = slips
        .iter()
        .fold(Files::yard(), |files, (name, old, new)| files.edit(name, old, new))
        .errors("yard.toml");
    assert_eq!(errors.len(), slips.len(), "{errors:#?}");
    for (error, (name, old, _)) in errors.iter().zip(slips) {
        assert!(error.starts_with(&place(&Files::yard(), name, old)), "{error}");
    }
}

#[test]
fn a_file_with_no_model_or_past_a_limit_is_refused() {
    let refusal = |text: String| Files::yard().with("a.toml", text).errors("a.toml").join("\n");
    assert_eq!(refusal(String::new()), "a.toml: error: the key `model` is missing");
    assert!(refusal("#".repeat(5 << 20)).contains("limit of 4 MiB"));
    assert!(
        refusal(format!("locomotion = [{}]", "'a',".repeat(20_000))).contains("limit of 16384")
    );
    assert!(refusal(format!("a = {}", "[".repeat(100_000))).starts_with("a.toml:1"));
    assert!(
        refusal((0..500).map(|it| format!("key{it} = 1\n")).collect())
            .contains("more errors than the 100")
    );
    assert!(
        Files::yard().edit("yard.toml", "count = 4", "count = 4000000").errors("yard.toml")[0]
            .contains("at most 4000000")
    );
}

#[test]
fn an_unclosed_bracket_is_one_error() {
    let errors = Files::yard().edit("walker.toml", "hp = 100", "hp = [").errors("walker.toml");
    assert!(matches!(&errors[..], [only] if only.contains("may be unclosed")), "{errors:#?}");
}

#[test]
fn what_is_unlikely_to_be_meant_is_a_warning() {
    for (name, old, new, cause) in [
        ("walker.toml", "title = \"nobody\"", "perception = 3\ntitle = ''", "is a variable here"),
        ("walker.toml", "title = \"nobody\"", "left = 3\ntitle = ''", "does not set the parameter"),
        (
            "walker.toml",
            "states.rest = {}",
            "states.rest = {}\nstates.lost = {}",
            "no transition leads",
        ),
        ("walker.toml", "clip = \"lunge\"", "clip = \"nod\"", "is additive, but"),
        ("yard.toml", "at = [2, 0, 3]", "at = [2, 0, 90]", "off the level"),
        ("yard.toml", "to = [6.5, 0, 2.5]", "to = [60, 0, 2.5]", "off the level"),
    ] {
        let found = Files::yard().edit(name, old, new).load("yard.toml").unwrap().check();
        assert!(
            matches!(&found[..], [only] if only.to_string().starts_with(name) && only.message().contains(cause)),
            "{new}: {found:#?}"
        );
    }
}
