//! Blackboards, through the public API.

use crate::allocations;
use crate::common;
use bytemuck::{CheckedBitPattern, NoUninit};
use phalanx::blackboard::*;
use phalanx::expr::{Evaluator, FaultKind, Program};
use phalanx::math::{Quat, Vec3};
use phalanx::snapshot::{Persist, Snapshot};
use phalanx::{Executor, Handle};

fn populated(agents: usize) -> (Blackboard, Vec<Handle>) {
    let mut board = Blackboard::new();
    let handles = (0..agents).map(|_| board.spawn()).collect();
    (board, handles)
}

fn in_scope(scope: Scope) -> VariableOptions {
    VariableOptions::default().with_scope(scope)
}

fn hash(board: &Blackboard) -> u64 {
    Snapshot::write(&mut Vec::new(), |out| board.save(out)).state_hash()
}

fn text(text: &str) -> Text {
    Text::new(text).unwrap()
}

#[test]
fn every_kind_of_type_has_a_default_and_a_column() {
    #[derive(Clone, Copy, Debug, PartialEq, NoUninit, CheckedBitPattern)]
    #[repr(u8)]
    enum Mood {
        Calm,
        Angry,
    }
    fn check<T: Data + PartialEq + std::fmt::Debug>(default: T, other: T, name: &str) {
        let (mut board, agents) = populated(70);
        let key = board.add("v", default.clone()).unwrap();
        let late = board.spawn();
        board.set(key, agents[69], other.clone()).unwrap();
        assert_eq!(board.column(key)[68..], [default.clone(), other.clone(), default]);
        board.column_mut(key)[70] = other.clone();
        assert_eq!(board.clone().get(key, late), Ok(&other));
        assert!(board.ty(key).name().ends_with(name));
    }
    check(true, false, "bool");
    check(3u8, 200, "u8");
    check(-3i64, i64::MAX, "i64");
    check(0.5f32, 2.0, "f32");
    check(0.5f64, 2.0, "f64");
    check(Vec3::one(), Vec3::zero(), "vec3");
    check(Quat::IDENTITY, Quat::from_rotation_x(1.0), "quat");
    check(text("a"), text("日本"), "string");
    check(Handle::NONE, Handle::from_bits(9), "handle");
    check(Mood::Calm, Mood::Angry, "Mood");
    check([1u16; 5], [2; 5], "[u16; 5]");
}

#[test]
fn a_reused_row_inherits_nothing() {
    let (mut board, agents) = populated(2);
    let hp = board.add("hp", 100).unwrap();
    let aim = board.add_with("aim", 0, VariableOptions::default().unset()).unwrap();
    board.set_team(agents[0], 3).unwrap();
    board.despawn(agents[0]).unwrap();
    board.column_mut(hp).fill(1);
    board.column_mut(aim).fill(1);
    let new = board.spawn();
    assert_eq!(
        (board.get(hp, new), board.is_set(aim, new), board.team(new)),
        (Ok(&100), Ok(false), Ok(0))
    );
    assert!(matches!(board.get(hp, agents[0]), Err(BlackboardError::Stale(_))));
}

#[test]
fn errors_name_the_variable_and_suggest_another() {
    let (mut board, agents) = populated(1);
    let ammo = board.add("ammo", 3u8).unwrap();
    board.add("ammo_part", 0.5f32).unwrap();
    let foreign = Blackboard::new().add("x", 1.0f64).unwrap();
    let errors = [
        board.key::<u8>("amo").unwrap_err(),
        board.key::<u8>("zzzzzzzz").unwrap_err(),
        board.key::<f32>("ammo").unwrap_err(),
        board.add("ammo", 0).unwrap_err(),
        board.set_value(ammo, agents[0], 256).unwrap_err(),
        board.set_value(ammo, agents[0], 0.5).unwrap_err(),
        board.written_since(ammo, agents[0], &mut Stamp::default()).unwrap_err(),
        board.get(foreign, agents[0]).unwrap_err(),
    ];
    let messages = [
        "there is no variable `amo`; did you mean `ammo`?",
        "there is no variable `zzzzzzzz`",
        "`ammo` is of type u8, not f32; did you mean `ammo_part`?",
        "there is already a variable `ammo`",
        "`ammo` is of type u8, and cannot hold `256`",
        "`ammo` is of type u8, and cannot hold `0.5`",
        "`ammo` does not track writes",
        "the key is of another blackboard, and this one has no variable of its name and type",
    ];
    assert_eq!(errors.map(|error| error.to_string()), messages);
    assert_eq!(board.column(ammo), [3]);
}

#[test]
fn any_entry_can_be_unset_for_one_agent_until_it_is_written() {
    let (mut board, agents) = populated(2);
    let hp = board.add("hp", 100).unwrap();
    board.unset(hp, agents[1]).unwrap();
    assert_eq!(board.get(hp, agents[0]), Ok(&100));
    assert_eq!(board.get(hp, agents[1]).unwrap_err().to_string(), "`hp` has no value");
    board.set(hp, agents[1], 5).unwrap();
    assert_eq!(board.value(hp, agents[1]), Ok(Value::Integer(5)));
}

#[test]
fn each_reader_sees_each_write_once() {
    let (mut board, agents) = populated(2);
    let hp = board.add_with("hp", 100, VariableOptions::default().tracked()).unwrap();
    let mut seen = [Stamp::default(); 3];
    let mut news = |board: &Blackboard| {
        [(0, 0), (1, 0), (2, 1)].map(|(reader, agent)| {
            board.written_since(hp, agents[agent], &mut seen[reader]).unwrap()
        })
    };
    assert_eq!(news(&board), [false; 3]);
    board.set(hp, agents[0], 100).unwrap();
    assert_eq!([news(&board), news(&board)], [[true, true, false], [false; 3]]);
    board.column_mut(hp);
    assert_eq!(news(&board), [true; 3]);
    let script = Program::compile("hp = hp", &mut board).unwrap();
    Evaluator::new().eval(&script, &mut board, agents[1]).unwrap();
    assert_eq!(news(&board), [false, false, true]);
}

#[test]
fn shared_values_are_read_only_until_writes_are_applied_in_agent_order() {
    let got = common::same_everywhere(|executor| {
        let (mut board, agents) = populated(20_000);
        let id = board.add("id", 0).unwrap();
        board.column_mut(id).iter_mut().zip(0..).for_each(|(id, row)| *id = row);
        agents.iter().for_each(|&agent| board.set_team(agent, agent.row() as u16 % 3).unwrap());
        let members = board.add_with("members", 0, in_scope(Scope::Team)).unwrap();
        let last = board.add_with("last", -1, in_scope(Scope::Global)).unwrap();
        let script = "members += 1; id > 5 ? (last = id) : 0; id <= 5 ? (last = -id) : 0; seen := members + last";
        let program = Program::compile(script, &mut board).unwrap();
        Evaluator::new().run(&program, &mut board, None, executor).unwrap();
        assert!(board.column(board.key::<f64>("seen").unwrap()).iter().all(|&seen| seen == -1.0));
        (board.column(members).to_vec(), board.column(last).to_vec())
    });
    assert_eq!(got, (vec![6667, 6667, 6666], vec![19_999]));
}

#[test]
fn a_shared_write_that_does_not_fit_is_its_agents_fault() {
    let (mut board, _) = populated(3);
    let count = board.add_with("count", 253u8, in_scope(Scope::Global)).unwrap();
    let (program, mut evaluator) =
        (Program::compile("count += 1", &mut board).unwrap(), Evaluator::new());
    evaluator.run(&program, &mut board, None, &Executor::serial()).unwrap();
    let [fault] = evaluator.faults() else { panic!("{:?}", evaluator.faults()) };
    assert_eq!((fault.row, fault.kind, fault.span.range()), (2, FaultKind::DoesNotFit, 0..5));
    assert_eq!(board.column(count), [255]);
}

#[test]
fn the_hash_follows_values_and_not_how_they_came_about() {
    let board_with = |name: &str, real: f32| {
        let (mut board, agents) = populated(3);
        let key = board.add("name", Text::default()).unwrap();
        board.add("real", real).unwrap();
        board.set(key, agents[2], text(name)).unwrap();
        board.despawn(agents[1]).unwrap();
        board.column_mut(key)[1] = text(&real.to_bits().to_string());
        board
    };
    assert_eq!(
        hash(&board_with("ab", f32::NAN)),
        hash(&board_with(&["a", "b"].concat(), -f32::NAN))
    );
    assert_ne!(hash(&board_with("ab", 1.0)), hash(&board_with("ac", 1.0)));
    assert_ne!(hash(&board_with("ab", 1.0)), hash(&board_with("ab", 2.0)));
}

#[test]
fn strings_compare_with_literals() {
    assert!(text("hit") == "hit" && text("hit") == *"hit");
    assert!(text("hit") != "hits" && text("hit") != *"hi");
}

#[test]
fn strings_are_bounded() {
    assert_eq!(text(&"x".repeat(Text::MAX_BYTES)).len(), 4096);
    assert_eq!(Text::new(&"x".repeat(4097)).unwrap_err().bytes, 4097);
}

#[test]
fn a_script_that_does_not_compile_adds_no_variable() {
    let mut board = Blackboard::new();
    assert!(Program::compile("a := 1; b := a + 'x'", &mut board).is_err());
    assert_eq!(board.variables().len(), 0);
    board.add("a", true).unwrap();
}

#[test]
fn a_steady_script_without_new_strings_allocates_nothing() {
    let (mut board, _) = populated(9_000);
    board.add("name", text("ann")).unwrap();
    board.add_with("total", 0.0, in_scope(Scope::Global)).unwrap();
    let program = Program::compile(
        "x := random(); total += x; other := name; other == 'bo' || 1 / 0",
        &mut board,
    )
    .unwrap();
    let mut evaluator = Evaluator::new();
    let frame = || evaluator.run(&program, &mut board, None, &Executor::rayon()).unwrap();
    assert_eq!(allocations::steady_allocations(3, frame), 0);
}
