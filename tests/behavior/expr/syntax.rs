//! Text to trees and back, and errors that point at the place.

use phalanx::expr::syntax::{Expr, ExprKind, Script};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::expr::properties;

#[track_caller]
fn parse(text: &str) -> Script {
    properties::survives_printing(text);
    Script::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn kind(text: &str) -> ExprKind {
    parse(text).statements()[0].kind().clone()
}

/// The tree, with brackets round every operation.
fn bracketed(expr: &Expr) -> String {
    let parts = match expr.kind() {
        ExprKind::Unary { op, operand } => op.symbol().to_owned() + &bracketed(operand),
        ExprKind::Chain { first, rest } => rest.iter().fold(bracketed(first), |text, link| {
            format!("{text} {} {}", link.op.symbol(), bracketed(&link.operand))
        }),
        ExprKind::Conditional { condition, then, otherwise } => {
            format!("{} ? {} : {}", bracketed(condition), bracketed(then), bracketed(otherwise))
        }
        ExprKind::Assign { target, op, value } => {
            format!("{target} {} {}", op.symbol(), bracketed(value))
        }
        _ => return expr.to_string(),
    };
    format!("({parts})")
}

#[test]
fn operators_bind_as_documented() {
    for (text, tree) in [
        (
            "a := b ? c : d || e && f < g | h & i + j * -k.x",
            "(a := (b ? c : (d || (e && (f < (g | (h & (i + (j * (-k.x))))))))))",
        ),
        (
            "!a * b - c & d ^ e == f && g || h ? i : j",
            "(((((((((!a) * b) - c) & d) ^ e) == f) && g) || h) ? i : j)",
        ),
        ("a + b .. c - d", "(a + b .. c - d)"),
        ("a | b ^ c", "(a | b ^ c)"),
        ("0 <= x < 5 != y", "(0 <= x < 5 != y)"),
        ("(0 <= x) < 5", "((0 <= x) < 5)"),
        ("a ? b : c ? d : e", "(a ? b : (c ? d : e))"),
        ("a ? b ? c : d : e", "(a ? (b ? c : d) : e)"),
        ("a ? b = 1 : c", "(a ? (b = 1) : c)"),
        ("a = b.x *= c", "(a = (b.x *= c))"),
        ("a--~!b", "(a - (-(~(!b))))"),
        ("a=-1", "(a = (-1))"),
        ("1..2", "(1 .. 2)"),
        ("1.5..a..5", "(1.5 .. a .. 5)"),
        ("0xE+1", "(14 + 1)"),
    ] {
        assert_eq!(bracketed(&parse(text).statements()[0]), tree);
    }
}

#[test]
fn numbers_are_read_in_every_spelling() {
    for (text, value) in
        [("12", 12), ("007", 7), ("0x1F", 31), ("0X1f", 31), ("9223372036854775807", i64::MAX)]
    {
        assert_eq!(kind(text), ExprKind::Integer(value));
    }
    for (text, value) in [
        (".5", 0.5),
        ("1.", 1.0),
        ("2.5e-3", 0.0025),
        ("2.5E+3", 2500.0),
        ("1e2", 100.0),
        ("5e-324", 5e-324),
        ("1e300", 1e300),
        ("9223372036854775808", 9223372036854775808.0),
    ] {
        assert_eq!(kind(text), ExprKind::Real(value));
    }
}

#[test]
fn names_and_strings_may_be_in_any_script() {
    for name in ["hp_2", "_x", "@root", "体力", "здоровье", "स्वास्थ्य", "صحة", "e\u{301}", "trueish"]
    {
        assert_eq!(kind(name), ExprKind::Name(name.into()));
    }
    for (text, value) in
        [("''", ""), ("'a\\n;\n体'", "a\\n;\n体"), ("\"it's\"", "it's"), ("'\"'", "\"")]
    {
        assert_eq!(kind(text), ExprKind::Text(value.into()));
    }
}

#[test]
fn white_space_and_spare_semicolons_change_nothing() {
    let clean = parse("a := 1; a + 2");
    for text in ["\u{FEFF}a:=1;\r\n\ta\u{A0}+\u{3000}2;\r\n", ";a := 1;; (a\u{200B})\n+ 0x2 ; "] {
        assert_eq!(parse(text), clean);
    }
    for other in ["a := 1; a + 2.0", "a := 1; a - 2", "a = 1; a + 2", "a := 1"] {
        assert_ne!(parse(other), clean);
    }
}

#[test]
fn printing_keeps_only_the_brackets_that_matter() {
    for (text, printed) in [
        ("((a*b))+(c)", "a * b + c"),
        ("(a+b)*c", "(a + b) * c"),
        ("a-(b-c)", "a - (b - c)"),
        ("(a<b)<c", "(a < b) < c"),
        ("(-v).x+(1).y+(f()).z", "(-v).x + (1).y + f().z"),
        ("(a?b:c)?(d=1):(e?f:g)", "(a ? b : c) ? (d = 1) : e ? f : g"),
        ("x:=max( 1.0,\"a\" );true;", "x := max(1.0, 'a'); true"),
    ] {
        assert_eq!(parse(text).to_string(), printed);
    }
}

#[test]
fn spans_cover_their_text() {
    let script = parse(" é; (a + b) * f(c) ");
    let text = |expr: &Expr| &script.source()[expr.span().range()];
    let product = &script.statements()[1];
    let ExprKind::Chain { first, rest } = product.kind() else { panic!("{product:?}") };
    assert_eq!(
        [text(product), text(first), text(&rest[0].operand)],
        ["(a + b) * f(c)", "a + b", "f(c)"]
    );
    assert_eq!(&script.source()[rest[0].span.range()], "*");
}

#[test]
fn an_error_names_the_place_and_the_cause() {
    for (text, column, cause) in [
        ("", 1, "empty"),
        (" ; ", 3, "empty"),
        ("1 2", 3, "expected an operator or `;`, found `2`"),
        ("1 +  \n", 4, "expected a value, found the end"),
        ("2 * (1 + 3", 5, "never closed"),
        ("min(1, 2; 3", 4, "never closed"),
        ("min(1 2)", 7, "expected `,` or `)`"),
        ("min(1,)", 7, "expected a value"),
        ("min(1)(2)", 7, "expected an operator"),
        ("()", 2, "expected a value"),
        ("(1))", 4, "has no `(`"),
        ("a + 1.2.3", 5, "`1.2.3` is not a number"),
        ("3px", 1, "`3px` is not a number"),
        ("1e+", 1, "not a number"),
        ("0x", 1, "not a number"),
        ("0x1.8", 1, "not a number"),
        ("1e999", 1, "too large"),
        ("0x8000000000000000", 1, "too large"),
        ("a == 'b", 6, "never closed"),
        ("a ? b", 6, "`:`"),
        ("a.", 3, "component"),
        ("@ a", 1, "name"),
        ("a + 1 = 2", 7, "`==` compares"),
        ("a.x.y += 2", 7, "needs a variable"),
        ("a ? b : c = 2", 11, "in brackets"),
        ("a and b", 3, "write `&&`"),
        ("a == ‘b’", 6, "write a plain `'`"),
        ("a == “b”", 6, "write a plain `\"`"),
        ("a − 1", 3, "`−` (U+2212); write a plain `-`"),
        ("a ≤ 1", 3, "write `<=`"),
        ("（a）", 1, "write a plain `(`"),
        ("{hp} < 1", 1, "without braces"),
        ("a\u{1B}", 2, "unexpected U+001B"),
    ] {
        let error = Script::parse(text).unwrap_err();
        assert_eq!((error.line(), error.column()), (1, column), "{error}");
        assert!(error.message().contains(cause), "{error}");
        properties::is_well_formed(&error, text);
    }
}

#[test]
fn the_caret_stands_under_the_place() {
    let shown = |text: &str| Script::parse(text).unwrap_err().to_string();
    let cause = "expected a value, found `&&`";
    for newline in ["\n", "\r\n", "\r"] {
        let text = ["a;", "", "\thp <\t&& b;", "c"].join(newline);
        assert_eq!(shown(&text), format!("line 3, column 7: {cause}\n   hp < && b;\n        ^^"));
    }
    assert_eq!(shown("\u{FEFF}&&"), format!("line 1, column 1: {cause}\n  &&\n  ^^"));
    assert_eq!(shown("体力 < &&"), format!("line 1, column 6: {cause}\n  体力 < &&\n         ^^"));
    assert_eq!(
        shown("e\u{301} < &&"),
        format!("line 1, column 6: {cause}\n  e\u{301} < &&\n      ^^")
    );

    let long = shown(&format!("{}&&{}", "a + ".repeat(5000), " + b".repeat(5000)));
    let lines: Vec<&str> = long.lines().collect();
    assert_eq!(lines[0], format!("line 1, column 20001: {cause}"));
    assert!(lines[1].starts_with("  ...") && lines[1].ends_with("...") && lines[1].len() < 140);
    assert_eq!(lines[1].find("&&"), lines[2].find("^^"));
}

fn token_soup() -> impl Strategy<Value = String> {
    let tokens =
        "a|v.x|f(|1|.5|1e|0x|'|'s'|true|(|)|,|;|.|..|+|-|*|<|==|&&|&|^|!|?|:|=|:=| |\r|\n|体|@";
    let token = prop::sample::select(tokens.split('|').collect::<Vec<_>>());
    prop::collection::vec(token, 0..9).prop_map(|tokens| tokens.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_parses_and_prints_back_or_is_explained(text in prop_oneof![4 => token_soup(), 1 => any::<String>()]) {
        properties::parses_or_explains(&text);
        properties::survives_printing(&text);
    }
}
