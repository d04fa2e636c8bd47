//! Evaluating for many agents at once.

use phalanx::Executor;
use phalanx::blackboard::{Blackboard, Scope, VariableOptions};
use phalanx::expr::{EvalError, Evaluator, FaultKind, Program};

use crate::common::same_everywhere;

/// `x` is each agent's row.
fn numbered(agents: i32) -> Blackboard {
    let mut board = Blackboard::new();
    let x = board.add("x", 0).unwrap();
    for row in 0..agents {
        let agent = board.spawn();
        board.set(x, agent, row).unwrap();
    }
    board
}

#[test]
fn a_fault_leaves_the_other_63_of_a_block_alone() {
    let mut board = numbered(64);
    let program = Program::compile("x = (x - 17) / (x - 17) + x", &mut board).unwrap();
    let (reals, column, faults) = same_everywhere(|executor| {
        let (mut board, mut evaluator, mut reals) = (board.clone(), Evaluator::new(), [-1.0; 64]);
        evaluator.reals(&program, &mut board, None, &mut reals, executor).unwrap();
        (reals, board.column::<i32>(board.key("x").unwrap()).to_vec(), evaluator.faults().to_vec())
    });
    for row in 0..64 {
        let want = if row == 17 { (-1.0, 17) } else { (row as f64 + 1.0, row as i32 + 1) };
        assert_eq!((reals[row], column[row]), want);
    }
    let [fault] = faults[..] else { panic!("{faults:?}") };
    assert_eq!((fault.row, fault.kind), (17, FaultKind::DivisionByZero));
    assert!(program.explain(&fault).starts_with("line 1, column 14: division by zero\n"));
}

#[test]
fn only_the_living_agents_of_a_mask_are_run() {
    let mut board = numbered(70);
    board.despawn(board.rows().handle(65).unwrap()).unwrap();
    let program = Program::compile("(x += 100) > 102", &mut board).unwrap();
    let mut truths = [!0; 2];
    let agents = Some(&[0b1100, !0][..]);
    Evaluator::new().test(&program, &mut board, agents, &mut truths, &Executor::serial()).unwrap();
    assert_eq!(truths, [0b1000, 0b11_1101]);
    assert_eq!(board.column::<i32>(board.key("x").unwrap())[..5], [0, 1, 102, 103, 4]);
}

#[test]
fn the_last_agents_value_wins_and_every_agents_operation_counts() {
    let mut board = numbered(200);
    let global = VariableOptions::default().with_scope(Scope::Global);
    let [last, sum] = ["last", "sum"].map(|name| board.add_with(name, 0i32, global).unwrap());
    let program = Program::compile("last = x; sum += x + sum", &mut board).unwrap();
    Evaluator::new().run(&program, &mut board, None, &Executor::default()).unwrap();
    assert_eq!([board.column(last), board.column(sum)], [[199], [19_900]]);
}

#[test]
fn each_agent_has_its_own_stream_of_the_seed() {
    let draws = |seed, agents| {
        let (mut board, mut reals) = (numbered(agents), vec![0.0; agents as usize]);
        board.set_seed(seed);
        let program = Program::compile("random(10, 20)", &mut board).unwrap();
        Evaluator::new()
            .reals(&program, &mut board, None, &mut reals, &Executor::default())
            .unwrap();
        reals
    };
    let many = draws(1, 1000);
    assert!(many.iter().all(|draw| (10.0..20.0).contains(draw)));
    assert!((many.iter().sum::<f64>() / 1000.0 - 15.0).abs() < 0.3);
    assert_eq!(draws(1, 3), many[..3]);
    assert_ne!(draws(2, 3), many[..3]);
}

#[test]
fn a_call_that_cannot_be_made_changes_nothing() {
    let (mut board, mut evaluator, serial) = (numbered(65), Evaluator::new(), Executor::serial());
    let [number, text] =
        ["x += 1", "x += 1; 'a'"].map(|text| Program::compile(text, &mut board).unwrap());
    let short = evaluator.reals(&number, &mut board, None, &mut [0.0; 64], &serial);
    assert!(matches!(short, Err(EvalError::Length(_))));
    let short = evaluator.run(&number, &mut board, Some(&[1]), &serial);
    assert!(matches!(short, Err(EvalError::Length(_))));
    let no_number = evaluator.test(&text, &mut board, None, &mut [0; 2], &serial);
    assert!(matches!(no_number, Err(EvalError::NotANumber { .. })));
    assert_eq!(
        evaluator.run(&number, &mut Blackboard::new(), None, &serial),
        Err(EvalError::ForeignProgram)
    );
    assert_eq!(board.column::<i32>(board.key("x").unwrap())[..2], [0, 1]);
}
