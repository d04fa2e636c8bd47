//! Long and deep scripts work up to the limits, on a small stack, and are refused beyond them.

use phalanx::blackboard::{Blackboard, Value};
use phalanx::expr::syntax::Script;
use phalanx::expr::{Evaluator, Program};

use crate::expr::properties;

/// Each way to nest: the text before and after the inner part, the levels that it adds, and the
/// value when it is as deep as it may be.
const NESTINGS: [(&str, &str, usize, f64); 15] = [
    ("(", ")", 1, 1.0),
    ("-", "", 1, -1.0),
    ("!(", ")", 1, 0.0),
    ("abs(", ")", 1, 1.0),
    ("(max(1, ", "))", 1, 1.0),
    ("(", " + x)", 1, 256.0),
    ("x * (", ")", 1, 1.0),
    ("x ? 1 : ", "", 1, 1.0),
    ("x ? (", ") : 1", 1, 1.0),
    ("x = (", ")", 1, 1.0),
    ("x || x && x < x | x & x + x * -(", ")", 8, 1.0),
    ("lerp(", ", x, x)", 1, 1.0),
    ("random(x, ", ")", 1, 1.0),
    ("distance(vec2(0, 0), vec2(0, ", "))", 2, 1.0),
    ("vec2(1, ", ").y", 2, 1.0),
];

fn nested(before: &str, after: &str, times: usize) -> String {
    format!("{}x{}", before.repeat(times), after.repeat(times))
}

/// The value of a script in which `x` is 1.
fn evaluate(text: &str) -> Value {
    let mut board = Blackboard::new();
    board.add("x", 1.0f32).unwrap();
    let agent = board.spawn();
    let program = Program::compile(text, &mut board).unwrap();
    Evaluator::new().eval(&program, &mut board, agent).unwrap()
}

#[test]
fn flat_scripts_may_be_long() {
    on_a_small_stack(|| {
        for (term, between, value) in [
            ("1", " + ", 10_000.0),
            ("x", " + ", 10_000.0),
            ("(x * 2)", " - ", -19_996.0),
            ("x", " && ", 1.0),
            ("x", " <= ", 1.0),
            ("x += 1", "; ", 10_001.0),
        ] {
            let text = vec![term; 10_000].join(between);
            properties::survives_printing(&text);
            assert_eq!(evaluate(&text).as_real(), Some(value), "{term}{between}...");
        }
    });
}

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_deepest_scripts_fit_a_small_stack() {
    on_a_small_stack(|| {
        for (before, after, levels, value) in NESTINGS {
            let text = nested(before, after, (Script::MAX_DEPTH - 1) / levels);
            let script = Script::parse(&text).unwrap();
            assert_eq!(script.clone(), script);
            assert!(format!("{script:?}").contains("Name"));
            properties::survives_printing(&text);
            assert_eq!(evaluate(&text).as_real(), Some(value), "{before}x{after}");
        }
    });
}

#[test]
fn deeper_scripts_are_refused() {
    on_a_small_stack(|| {
        let mut texts =
            vec![nested("(", ")", Script::MAX_DEPTH + 1), nested("", ".x", Script::MAX_DEPTH)];
        for (before, after, levels, _) in &NESTINGS[1..] {
            texts.extend(
                [Script::MAX_DEPTH / levels, 30_000].map(|times| nested(before, after, times)),
            );
        }
        texts.extend(["(", "-", "f(", "(f("].map(|opening| opening.repeat(300_000)));
        for text in texts {
            let error = Script::parse(&text).unwrap_err();
            assert!(error.message().contains("the limit is 256 levels"), "{error}");
        }
    });
}

#[test]
fn a_script_of_the_greatest_length_prints_back_and_a_longer_one_is_refused() {
    let text = format!("'{}'+1", "é".repeat(Script::MAX_BYTES / 2 - 2));
    assert_eq!(Script::parse(&text).unwrap().source().len(), Script::MAX_BYTES);
    properties::survives_printing(&text);
    let text = format!("1 +  {text}");
    let error = Script::parse(&text).unwrap_err();
    assert_eq!(error.message(), "the script has 1048581 bytes, and the limit is 1048576");
    properties::is_well_formed(&error, &text);
}

#[test]
fn an_error_about_a_long_name_is_short() {
    let name = "q".repeat(100_000);
    for text in [format!("{name} + 1"), format!("{name}()"), format!("vec2(1, 2).{name}")] {
        let error = Program::compile(&text, &mut Blackboard::new()).unwrap_err();
        assert!(error.to_string().len() < 300, "{}", error.message());
    }
}
