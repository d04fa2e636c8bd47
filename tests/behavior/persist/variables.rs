//! A blackboard on its own.

use phalanx::Handle;
use phalanx::blackboard::{Blackboard, Data, Scope, Stamp, Text, VariableOptions};
use phalanx::math::{Quat, Vec2, Vec3, Vec4};
use phalanx::snapshot::Persist;

use crate::persist::{assert_same, refusal, root, save};

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[repr(u8)]
enum Mood {
    Calm,
    Angry,
}

fn assert_round_trip<T: Data + PartialEq + std::fmt::Debug>(default: T, value: T) {
    for scope in [Scope::Agent, Scope::Team, Scope::Global] {
        let mut first = Blackboard::new();
        let options = VariableOptions::default().with_scope(scope).unset().tracked();
        let key = first.add_with("v", default.clone(), options).unwrap();
        let mut second = first.clone();
        let [gone, other, agent] = [(); 3].map(|()| first.spawn());
        first.despawn(gone).unwrap();
        first.set_team(agent, 70).unwrap();
        first.set(key, agent, value.clone()).unwrap();
        let mut seen = Stamp::default();
        assert!(first.written_since(key, agent, &mut seen).unwrap());
        for team in 0..200 {
            let stranger = second.spawn();
            second.set_team(stranger, team).unwrap();
            second.set(key, stranger, value.clone()).unwrap();
        }

        second.restore(root(&save(&first))).unwrap();
        assert_eq!(second.get(key, agent), Ok(&value));
        assert_eq!(second.is_set(key, other), Ok(scope == Scope::Global));
        assert_eq!(second.written_since(key, agent, &mut seen), Ok(false));
        for board in [&mut first, &mut second] {
            let newcomer = board.spawn();
            board.set_team(newcomer, 150).unwrap();
        }
        assert_eq!(first.column(key), second.column(key));
        assert_same(&save(&first), &save(&second));
    }
}

#[test]
fn every_type_comes_back_in_every_scope() {
    macro_rules! each {
        ($($value:expr),+) => { $(assert_round_trip(Default::default(), $value);)+ };
    }
    each!(true, -2i8, -2i16, -2i32, i64::MIN, 2u8, 2u16, 2u32, u64::MAX, 0.1f32, 0.1f64);
    each!(Vec2::new(1.0, 2.0), Vec3::new(1.0, 2.0, 3.0), Vec4::new(1.0, 2.0, 3.0, 4.0));
    each!(Quat::from([0.0, 0.6, 0.0, 0.8]), Handle::from_bits(7 << 32 | 3), [1u16, 2, 3], ());
    assert_round_trip(Text::new("none").unwrap(), Text::new("größe").unwrap());
    assert_round_trip(Mood::Calm, Mood::Angry);
}

#[test]
fn added_variables_get_their_defaults_wherever_they_stand() {
    let mut old = Blackboard::new();
    let (hp, agent) = (old.add("hp", 100i32).unwrap(), old.spawn());
    old.set(hp, agent, 7).unwrap();

    let mut new = Blackboard::new();
    let [zeal, hp, ammo] = ["zeal", "hp", "ammo"].map(|name| new.add(name, 30i32).unwrap());
    new.spawn();
    new.set(zeal, agent, 1).unwrap();
    new.unset(ammo, agent).unwrap();
    new.restore(root(&save(&old))).unwrap();
    assert_eq!([zeal, hp, ammo].map(|key| *new.get(key, agent).unwrap()), [30, 7, 30]);
}

#[test]
fn unsetting_and_tracking_that_began_later_carry_over() {
    let mut first = Blackboard::new();
    let key = first.add("hp", 100i32).unwrap();
    let (mut second, agent) = (first.clone(), first.spawn());
    first.track(key);
    first.set(key, agent, 1).unwrap();
    first.unset(key, agent).unwrap();
    second.restore(root(&save(&first))).unwrap();
    assert_eq!(second.is_set(key, agent), Ok(false));
    assert_eq!(second.written_since(key, agent, &mut Stamp::default()), Ok(true));
    assert_eq!(first.column_mut(key), second.column_mut(key));
}

#[test]
fn a_variable_that_is_gone_or_changed_is_refused() {
    fn board<T: Data>(name: &str, default: T, scope: Scope) -> Blackboard {
        let mut board = Blackboard::new();
        board.add_with(name, default, VariableOptions::default().with_scope(scope)).unwrap();
        board.spawn();
        board
    }
    let (hp, mood) =
        (save(&board("hp", 1i32, Scope::Agent)), save(&board("m", [2u8], Scope::Team)));
    for (bytes, mut other, cause) in [
        (&hp, board("health", 1i32, Scope::Agent), "there is no variable `hp`"),
        (&hp, board("hp", 1u32, Scope::Agent), "variable `hp` was agent i32, and is now agent u32"),
        (&hp, board("hp", 1i32, Scope::Team), "variable `hp` was agent i32, and is now team i32"),
        (&mood, board("m", [2u8; 2], Scope::Team), "variable `m` did not have 2 bytes"),
        (
            &mood,
            board("m", Mood::Calm, Scope::Team),
            "variable `m` has a value that its type lacks",
        ),
    ] {
        assert_eq!(refusal(&mut other, bytes), cause);
    }
}
