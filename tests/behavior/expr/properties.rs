//! What must hold for any text. The fuzzer checks the same.

use phalanx::expr::CompileError;
use phalanx::expr::syntax::Script;

/// The text parses, or gets an error that can be shown.
pub fn parses_or_explains(text: &str) {
    match Script::parse(text) {
        Ok(script) => {
            for statement in script.statements() {
                let alone = Script::parse(&text[statement.span().range()]).unwrap();
                assert_eq!(alone.statements(), std::slice::from_ref(statement));
            }
        }
        Err(error) => is_well_formed(&error, text),
    }
}

/// The error lies within the text, and prints as three short lines that are safe for a terminal.
pub fn is_well_formed(error: &CompileError, text: &str) {
    assert!(text.get(error.span().range()).is_some(), "{error}");
    assert!(error.column() - 1 <= error.span().range().start, "{error}");
    let shown = error.to_string();
    let lines: Vec<&str> = shown.split('\n').collect();
    let [_, line, carets] = lines[..] else { panic!("{shown:?} is not three lines") };
    assert!(line.chars().count() < 140, "{shown}");
    assert!(carets.ends_with('^') && carets.trim_matches([' ', '^']).is_empty(), "{shown}");
    assert!(!lines.concat().contains(char::is_control), "{shown:?}");
}

/// If the text parses, it prints as text that parses to the same tree and prints the same again.
pub fn survives_printing(text: &str) {
    if let Ok(script) = Script::parse(text) {
        let printed = script.to_string();
        let again = Script::parse(&printed).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(again, script, "{text:?} printed as {printed:?}");
        assert_eq!(again.to_string(), printed);
    }
}
