//! `phalanx eval`.

use std::process::Command;

/// The exit code, standard output and standard error.
fn eval(args: &[&str]) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_phalanx")).arg("eval").args(args).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

#[track_caller]
fn prints(args: &[&str], value: &str) {
    assert_eq!(eval(args), (0, format!("{value}\n"), String::new()), "{args:?}");
}

#[test]
fn the_value_is_bare_as_text_and_as_json() {
    for (expression, text, json) in [
        ("3 + 5 * 2 - 1", "12", "12"),
        ("7 / 2", "3.5", "3.5"),
        ("0.1 + 0.2", "0.30000000000000004", "0.30000000000000004"),
        ("0 * -1", "0", "0"),
        ("9007199254740993", "9007199254740993", "9007199254740993"),
        ("1 < 2", "1", "1"),
        ("false", "0", "0"),
        ("'体 \"a\"\t' .. 1", "体 \"a\"\t1", r#""体 \"a\"\t1""#),
        ("'\u{1B}[2J'", r"\u{1b}[2J", r#""\u001b[2J""#),
        ("vec2(0.1, 2)", "vec2(0.1, 2)", "[0.1,2]"),
        ("1e308 * -10", "-inf", r#""-inf""#),
        ("sqrt(-1)", "NaN", r#""NaN""#),
        ("x := 2;\r\nx *= 4;\r\n", "8", "8"),
    ] {
        prints(&[expression], text);
        prints(&[expression, "--json"], json);
    }
}

#[test]
fn an_expression_may_start_with_a_minus() {
    prints(&["-3 * 2"], "-6");
    prints(&["--3"], "3");
    prints(&["-x", "--set", "x=4"], "-4");
    prints(&["--json", "--set", "h=4", "-h + 1"], "-3");
    prints(&["--set", "h=4", "--", "-h"], "-4");
}

#[test]
fn settings_are_literals() {
    for (setting, joined) in [
        ("x=12", "12"),
        ("x=-0x1F", "-31"),
        (" x = +5 ", "5"),
        ("@x=-.5", "-0.500000"),
        ("x=2.5E-3", "0.002500"),
        ("x=true", "1.000000"),
        ("x='a=b'", "a=b"),
        ("x=\"-1\"", "-1"),
    ] {
        prints(&["'' .. x", "--set", setting], joined);
    }
    prints(&["体力 + b", "--set", "体力=1", "--set=b=2", "--set", "体力=10"], "12");
}

#[test]
fn a_bad_setting_is_refused_with_its_cause() {
    for (setting, code, cause) in [
        ("x", 2, "NAME=VALUE"),
        ("2x=1", 2, "not a name"),
        ("true=1", 2, "not a name"),
        ("x=", 1, "expected a number"),
        ("x=word", 1, "in quotes"),
        ("x=1+1", 1, "expected a number"),
        ("x=1;2", 1, "expected a number"),
        ("x=-'a'", 1, "expected a number"),
        ("x=1.2.3", 1, "--set x=1.2.3: `1.2.3` is not a number"),
    ] {
        let (got, out, err) = eval(&["1", "--set", setting]);
        assert!(got == code && out.is_empty() && err.contains(cause), "{setting}: {got} {err}");
    }
}

#[test]
fn errors_keep_their_caret_and_print_no_value() {
    for (expression, error) in [
        ("1 + * 2", "line 1, column 5: expected a value, found `*`\n  1 + * 2\n      ^"),
        (
            "1;\n'a' * 2",
            "line 2, column 5: `*` does not take a string and a number\n  'a' * 2\n      ^",
        ),
        ("9 / x", "line 1, column 3: division by zero\n  9 / x\n    ^"),
    ] {
        assert_eq!(
            eval(&[expression, "--set", "x=0"]),
            (1, String::new(), format!("error: {error}\n"))
        );
    }
    assert_eq!(eval(&[]).0, 2);
}

#[test]
fn random_numbers_follow_the_seed() {
    let draw = |seed| eval(&["random()", "--seed", seed]).1.trim().parse::<f64>().unwrap();
    assert_eq!(draw("1"), draw("1"));
    assert_ne!(draw("1"), draw("2"));
}
