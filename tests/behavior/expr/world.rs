//! A population with a variable of every type and scope, filled with awkward values.

use phalanx::Handle;
use phalanx::blackboard::{Blackboard, Scope, Text, Type, VariableOptions};
use phalanx::expr::Constants;
use phalanx::math::{Random, Vec3};

use super::operations::Val;

/// Names that start with `maybe` are unset for some; `team` and `all` start shared ones.
pub const VARIABLES: [(&str, Type); 37] = [
    ("alert", Type::Bool),
    ("mood", Type::I8),
    ("height", Type::I16),
    ("ammo", Type::I32),
    ("gold", Type::I64),
    ("allies", Type::U8),
    ("level", Type::U16),
    ("flags", Type::U32),
    ("ticks", Type::U64),
    ("hp", Type::F32),
    ("体力", Type::F32),
    ("score", Type::F64),
    ("aim", Type::Vec2),
    ("pos", Type::Vec3),
    ("tint", Type::Vec4),
    ("turn", Type::Quat),
    ("label", Type::Text),
    ("target", Type::Handle),
    ("maybe_bool", Type::Bool),
    ("maybe_i32", Type::I32),
    ("maybe_f32", Type::F32),
    ("maybe_vec3", Type::Vec3),
    ("maybe_text", Type::Text),
    ("maybe_handle", Type::Handle),
    ("team_bool", Type::Bool),
    ("team_i16", Type::I16),
    ("team_f32", Type::F32),
    ("team_vec3", Type::Vec3),
    ("team_text", Type::Text),
    ("team_maybe_f64", Type::F64),
    ("all_i64", Type::I64),
    ("all_u8", Type::U8),
    ("all_f32", Type::F32),
    ("all_vec2", Type::Vec2),
    ("all_quat", Type::Quat),
    ("all_handle", Type::Handle),
    ("all_maybe_text", Type::Text),
];

/// Values on and beside the edges of each type's range and precision, and of `==`.
const REALS: [f64; 22] = [
    -0.0,
    0.1,
    0.5,
    -0.5,
    2.5,
    0.499_999_999_999_999_94,
    1.000_000_1,
    1.000_000_2,
    1.2e-7,
    1e-45,
    255.0,
    -128.0,
    16_777_216.0,
    16_777_217.0,
    2_147_483_647.0,
    9.223_372_036_854_776e18,
    -9.223_372_036_854_776e18,
    3.4e38,
    1e300,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];
const INTEGERS: [i64; 12] = [
    127,
    -128,
    255,
    32_767,
    65_535,
    16_777_217,
    -(1 << 31),
    (1 << 32) - 1,
    1 << 53,
    (1 << 53) + 1,
    i64::MAX,
    i64::MIN,
];
pub const TEXTS: [&str; 14] = [
    "",
    "a",
    "idle",
    "体",
    "1",
    "2",
    "-0.5",
    " 12 ",
    "0x1F",
    "-0",
    "true",
    "9007199254740993",
    "inf",
    "1e3",
];

pub fn pick<T: Clone>(random: &mut Random, items: &[T]) -> T {
    items[random.below(items.len())].clone()
}

pub fn constants() -> Constants {
    Constants::new()
        .with("LIMIT", 30)
        .with("NONE", Handle::NONE)
        .with("NAN", f64::NAN)
        .with("YES", true)
        .with("UP", Vec3::unit_y())
        .with("IDLE", Text::new("idle").unwrap())
}

/// Agents in three teams, with a few free rows among them.
pub fn populate(seed: u64, rows: usize) -> Blackboard {
    let random = &mut Random::new(seed);
    let mut board = Blackboard::new();
    board.set_seed(seed);
    let agents: Vec<Handle> = (0..rows).map(|_| board.spawn()).collect();
    for &agent in &agents {
        board.set_team(agent, random.below(3) as u16).unwrap();
    }
    board.add("custom", [0u8; 3]).unwrap();
    for (index, (name, ty)) in VARIABLES.into_iter().enumerate() {
        let options = VariableOptions::default().with_scope(match name.split('_').next() {
            Some("team") => Scope::Team,
            Some("all") => Scope::Global,
            _ => Scope::Agent,
        });
        let options = if index % 3 == 0 { options.tracked() } else { options };
        let variable = board.add_dynamic(name, ty, None, options).unwrap();
        for &agent in &agents {
            if let Ok(value) = value(random, ty, &agents).stored_as(ty) {
                board.set_value(variable, agent, value).unwrap();
            }
            if name.contains("maybe") && random.chance(0.25) {
                board.unset(variable, agent).unwrap();
            }
        }
    }
    board.set(board.key("ticks").unwrap(), pick(random, &agents), u64::MAX).unwrap();
    // The first block stays whole, since whole blocks have paths of their own.
    for &agent in agents.iter().skip(64).step_by(7) {
        board.despawn(agent).unwrap();
    }
    board
}

fn value(random: &mut Random, ty: Type, agents: &[Handle]) -> Val {
    let real = |random: &mut Random| match random.below(4) {
        0 => pick(random, &REALS),
        1 => f64::from(random.real(-40.0, 40.0)),
        _ => random.below(6) as f64 - 2.0,
    };
    match ty {
        Type::Bool => Val::Bool(random.chance(0.5)),
        Type::F32 | Type::F64 => Val::Real(real(random)),
        Type::Vec2 | Type::Vec3 | Type::Vec4 | Type::Quat => {
            Val::Vector((0..4).map(|_| real(random)).collect())
        }
        Type::Text if random.chance(0.05) => Val::Text("long".repeat(1024)),
        Type::Text => Val::Text(pick(random, &TEXTS).into()),
        Type::Handle => {
            Val::Handle(pick(random, &[Handle::NONE, agents[0], agents[agents.len() / 2]]))
        }
        _ if random.chance(0.25) => Val::Integer(pick(random, &INTEGERS)),
        _ => Val::Integer(random.below(6) as i64 - 2),
    }
}
