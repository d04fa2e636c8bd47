//! The language's rules, with values worked out beforehand. The oracle is held to them too.

use phalanx::Executor;
use phalanx::blackboard::{Blackboard, Scope, Text, Type, Value, VariableOptions};
use phalanx::expr::syntax::Script;
use phalanx::expr::{CompileError, EvalError, Evaluator, FaultKind, Program};
use phalanx::math::{Quat, Vec3};

use crate::expr::{agreement, world};

fn board() -> Blackboard {
    let mut board = Blackboard::new();
    let options = VariableOptions::default();
    board.add("hp", 25.0f32).unwrap();
    board.add("tenth", 0.1f32).unwrap();
    board.add("ammo", 3i32).unwrap();
    board.add("zero", 0u8).unwrap();
    board.add("in_cover", false).unwrap();
    board.add("здоровье", 7.0f64).unwrap();
    board.add("LIMIT", 99i32).unwrap();
    board.add("pos", Vec3::new(2.0, 3.0, 6.0)).unwrap();
    board.add("turn", Quat::from([0.0, 0.0, 0.0, 1.0])).unwrap();
    board.add("label", Text::new("idle").unwrap()).unwrap();
    board.add("custom", [0u8; 3]).unwrap();
    board.add_with("missing", 0i32, options.unset()).unwrap();
    board.add_with("kills", 5u8, options.with_scope(Scope::Team)).unwrap();
    board.add_with("rally", Vec3::zero(), options.with_scope(Scope::Global)).unwrap();
    let agent = board.spawn();
    board.add("me", agent).unwrap();
    board
}

fn compile(text: &str, board: &mut Blackboard) -> Result<Program, CompileError> {
    let script = Script::parse(text).unwrap();
    agreement::check(&script, board, 0, &agreement::on_every_backend(&Executor::serial()));
    Program::compile_with(&script, board, &world::constants())
}

fn run(text: &str, board: &mut Blackboard) -> Result<Value, FaultKind> {
    let program = compile(text, board).unwrap_or_else(|error| panic!("{error}"));
    let agent = board.rows().handle(0).unwrap();
    Evaluator::new().eval(&program, board, agent).map_err(|error| match error {
        EvalError::Fault(fault) => fault.kind,
        other => panic!("{other}"),
    })
}

#[track_caller]
fn give<T: Into<Value> + Clone>(cases: &[(&str, T)]) {
    for (text, value) in cases {
        assert_eq!(run(text, &mut board()), Ok(value.clone().into()), "{text}");
    }
}

#[test]
fn known_values() {
    give(&[
        ("3 + 5 * 2 - 1", 12.0),
        ("3 + 5 * (2 - 1)", 8.0),
        ("8 / 4 / 2", 1.0),
        ("2 * -3", -6.0),
    ]);
}

#[test]
fn only_literals_variables_and_choices_between_them_are_integers() {
    give(&[("0x1F", 31), ("ammo", 3), ("@ammo", 3), ("hp ? ammo : 1", 3), ("LIMIT", 30)]);
    give(&[
        ("7 / 2", 3.5),
        ("1 + 1", 2.0),
        ("-1", -1.0),
        ("hp ? ammo : .5", 3.0),
        ("true + true", 2.0),
        ("здоровье * 2.5E-1", 1.75),
        ("hp + 16777216", 16_777_241.0),
        ("ammo | 4 ^ 1", 6.0),
        ("hp & ~8", 17.0),
    ]);
}

#[test]
fn comparisons_chain_and_equality_has_a_tolerance() {
    give(&[
        ("hp < 30 && !in_cover", true),
        ("0 <= ammo < 5", true),
        ("0 <= hp < 5", false),
        ("(0 <= hp) < 5", true),
        ("0.1 + 0.2 == 0.3", true),
        ("0.1 + 0.2 > 0.3", true),
        ("1 == 1.0000001", true),
        ("1 != 1.0000002", true),
        ("tenth == 0.1", true),
        ("tenth > 0.1", true),
        ("tenth <= 0.1", false),
        ("9007199254740993 == 9007199254740992", false),
        ("1e308 * 10 == 1e308 * 10", true),
        ("NAN == NAN || NAN < 1 || NAN >= 1", false),
        ("pos == vec3(2, 3, 6.0000001)", true),
        ("me != NONE", true),
    ]);
}

#[test]
fn logic_short_circuits_and_any_number_but_zero_is_true() {
    give(&[
        ("zero != 0 && 9 / zero > 1", false),
        ("zero == 0 || 9 / zero > 1", true),
        ("2 < 1 < 9 / zero", false),
        ("ammo && -0.5 && 1e-300 && NAN && me", true),
        ("zero || -0.0 || NONE", false),
    ]);
    give(&[
        ("ammo ? 1 : missing", 1),
        ("zero ? 1 : ammo ? 2 : 3", 2),
        ("zero && (ammo = 9); ammo", 3),
    ]);
}

#[test]
fn strings_join_compare_and_read_as_numbers() {
    let text = |text| Text::new(text).unwrap();
    give(&[
        ("label + \"!\"", text("idle!")),
        ("label .. ammo", text("idle3")),
        ("ammo + 1 .. label", text("4.000000idle")),
    ]);
    give(&[
        ("label == IDLE", true),
        ("'10' < '9'", true),
        ("'10' < 9", false),
        ("' -0x1f ' == -31 == '-3.1E+1'", true),
        ("'true' == 1", true),
    ]);
    give(&[("ammo = '12'", 12), ("n := 0; n = 1; n", 1)]);
}

#[test]
fn functions_and_vectors() {
    give(&[
        ("min(hp, 9, ammo)", 3.0),
        ("max(ammo, NAN, hp)", 25.0),
        ("clamp(hp, 0, 10) + clamp(-hp, 1, 10)", 11.0),
        ("abs(-ammo) * sqrt(hp)", 15.0),
        ("floor(-hp / 10)", -3.0),
        ("ceil(hp / 10)", 3.0),
        ("round(hp / 10) * round(-0.5)", -3.0),
        ("pow(2, ammo)", 8.0),
        ("lerp(10, 20, 0.25)", 12.5),
        ("sin(zero) + cos(zero)", 1.0),
        ("atan2(ammo, zero)", std::f64::consts::FRAC_PI_2),
        ("length(pos)", 7.0),
        ("distance(pos, vec3(2, 0, 2))", 5.0),
        ("dot(pos, UP) + turn.w", 4.0),
        ("(2 * pos - UP / 2).y + vec2(1, hp).y", 30.5),
        ("pos.z += 1; pos.x * pos.z", 14.0),
    ]);
    give(&[("lerp(pos, -pos, 0.25)", Vec3::new(1.0, 1.5, 3.0))]);
}

#[test]
fn a_variable_keeps_its_type() {
    give(&[
        ("ammo := 8 / 2", 4),
        ("ammo += 3; ammo *= 4; ammo -= 2; ammo /= 2", 11),
        ("missing := 1", 1),
    ]);
    give(&[("hp = 0.1", f64::from(0.1f32)), ("hp = ammo = 2", 2.0), ("hp += (hp = 1)", 2.0)]);
    give(&[("in_cover = -2", true)]);
}

#[test]
fn a_new_variable_holds_all_that_is_stored_in_it() {
    for (text, ty) in [
        ("n := 1; n += ammo", Type::I64),
        ("n := 1; n = n / 2", Type::F64),
        ("n := hp > 1", Type::Bool),
        ("n := true; n = 2", Type::F64),
        ("m := 'a' .. 1; n := m", Type::Text),
        ("n := 2 * pos", Type::Vec3),
        ("n := (kills *= 0.2)", Type::F64),
        ("n := (rally *= 2)", Type::I64),
    ] {
        let mut board = board();
        run(text, &mut board).unwrap();
        assert_eq!(board.ty(board.find("n").unwrap()), ty, "{text}");
    }
}

#[test]
fn a_shared_write_waits_for_the_end() {
    let mut board = board();
    assert_eq!(run("kills = 7; kills += 2; kills", &mut board), Ok(5.into()));
    assert_eq!(run("kills", &mut board), Ok(9.into()));
}

#[test]
fn a_fault_stops_the_script_and_keeps_what_it_stored() {
    let doubling = format!("label = 'a'{}", "; label += label".repeat(13));
    for (text, kind) in [
        ("1 / 0", FaultKind::DivisionByZero),
        ("pos / -zero", FaultKind::DivisionByZero),
        ("kills /= zero", FaultKind::DivisionByZero),
        ("missing", FaultKind::Unset),
        ("missing = 1", FaultKind::Unset),
        ("ammo = ammo / 2", FaultKind::DoesNotFit),
        ("zero -= 1", FaultKind::DoesNotFit),
        ("kills = 256", FaultKind::DoesNotFit),
        ("tenth | 1", FaultKind::DoesNotFit),
        ("~9223372036854775808", FaultKind::DoesNotFit),
        ("label < 1", FaultKind::NotANumber),
        ("hp = 'inf'", FaultKind::NotANumber),
        (&doubling, FaultKind::TextTooLong),
    ] {
        let mut board = board();
        assert_eq!(run(&format!("hp = 1; {text}; hp = 2"), &mut board), Err(kind), "{text}");
        assert_eq!(run("hp", &mut board), Ok(1.0.into()), "{text}");
    }
}

#[test]
fn constants_are_folded() {
    let constant = |text| compile(text, &mut board()).unwrap().constant().cloned();
    assert_eq!(constant("LIMIT > 1 && 'a' < 'b' ? sqrt(4) * length(UP) : 0"), Some(2.0.into()));
    for text in ["hp * 0", "random()", "1 / 0", "hp = 1; 2"] {
        assert_eq!(constant(text), None, "{text}");
    }
}

#[test]
fn a_type_error_names_the_place_and_changes_nothing() {
    for (text, column, cause) in [
        ("1 + amo", 5, "`ammo`"),
        ("fresh = 1", 1, "no variable `fresh`"),
        ("sqr(2)", 1, "`sqrt`"),
        ("clamp(1, 2)", 1, "3 arguments, not 2"),
        ("label + 1", 7, "`..`"),
        ("1..2", 2, "`..` does not take"),
        ("true || label", 9, "no condition"),
        ("pos < pos", 5, "cannot compare"),
        ("pos + vec2(1, 2)", 5, "a vec3 and a vec2"),
        ("pos.w", 1, "no `w`"),
        ("hp ? 1 : 'a'", 10, "branch"),
        ("label = 1", 1, "cannot be stored"),
        ("LIMIT = 1", 1, "only a variable"),
        ("rally.x = 1", 1, "shared"),
        ("custom", 1, "cannot use"),
    ] {
        let mut board = board();
        let error = compile(&format!("made := 1;\n{text}"), &mut board).unwrap_err();
        assert_eq!((error.line(), error.column()), (2, column), "{error}");
        assert!(error.message().contains(cause), "{error}");
        assert!(board.find("made").is_err());
    }
}
