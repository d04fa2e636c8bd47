//! Where two snapshots part.

use phalanx::Handle;
use phalanx::snapshot::{Difference, Snapshot, Writer};

use crate::snapshot::forge::written;

fn difference<T>(pair: [T; 2], write: impl Fn(&mut Writer<'_>, T)) -> Option<Difference> {
    let [first, second] = pair.map(|value| written(|out| write(out, value)));
    Snapshot::open(&first).unwrap().first_difference(&Snapshot::open(&second).unwrap())
}

fn handle(row: u64) -> Handle {
    Handle::from_bits(1 << 32 | row)
}

#[derive(Clone, Copy)]
struct Crowd {
    seed: u8,
    rows: [u64; 3],
    health: [u8; 3],
    names: [&'static str; 3],
    running: u64,
}

const CROWD: Crowd =
    Crowd { seed: 0, rows: [0, 2, 5], health: [9; 3], names: ["a", "b", "c"], running: 0 };

fn against(other: Crowd) -> String {
    let found = difference([CROWD, other], |out, crowd| {
        out.section("kind", |out| {
            out.value("seed", crowd.seed);
            out.handles(crowd.rows.map(handle));
            out.owned().column("health", crowd.health.map(|health| [health]));
            out.section("tree", |out| {
                out.owned().texts("name", crowd.names);
                out.bits("running", [crowd.running]);
            });
        });
    });
    found.map_or(String::new(), |found| found.to_string())
}

#[test]
fn it_is_the_first_field_of_the_lowest_row() {
    let says = |what: &str, first: &str, second: &str| {
        format!("{what} is {first} in the first and {second} in the second")
    };
    let mut other = CROWD;
    assert_eq!(against(other), "");
    other.seed = 1;
    assert_eq!(against(other), says("`/kind/seed`", "[0]", "[1]"));
    other.health[2] = 1;
    assert_eq!(against(other), says("`/kind/health` of 5v1", "[9]", "[1]"));
    other.running = 1 << 2;
    assert_eq!(against(other), says("`/kind/tree/running` of 2v1", "false", "true"));
    other.names[1] = "x";
    assert_eq!(against(other), says("`/kind/tree/name` of 2v1", "\"b\"", "\"x\""));
    other.health[1] = 3;
    assert_eq!(against(other), says("`/kind/health` of 2v1", "[9]", "[3]"));
    other.rows[1] = 1;
    assert_eq!(against(other), says("`/kind/handles` of 1v1", "missing", "there"));
    other.names[0] = "";
    assert_eq!(against(other), says("`/kind/tree/name` of 0v1", "\"a\"", "\"\""));
}

#[test]
fn an_earlier_section_comes_before_a_lower_row() {
    let found = difference([0_u8, 1], |out, value| {
        for (name, row) in [("first", 7), ("second", 0)] {
            out.section(name, |out| {
                out.handles([handle(row)]);
                out.owned().value("x", value);
            });
        }
    });
    let found = found.unwrap();
    assert_eq!((found.field.as_str(), found.handle), ("/first/x", Some(handle(7))));
}

#[test]
fn what_is_unhashed_makes_no_difference() {
    let found = difference([0, 1], |out, value| {
        out.unhashed().handles([handle(value)]);
        out.unhashed().section("view", |out| out.value("x", value));
        out.value("nan", f32::from_bits(0x7FC0_0000 + value as u32));
    });
    assert_eq!(found, None);
}

#[test]
fn odd_entries_are_compared_too() {
    let values = |write: fn(&mut Writer<'_>, u8)| difference([0, 1], write).unwrap().values;
    assert_eq!(values(|out, n| out.section(&n.to_string(), |_| {})), ["there", "missing"]);
    assert_eq!(values(|out, n| out.column("c", (0..n).map(|n| [n]))), ["missing", "[0]"]);
    assert_eq!(values(|out, n| out.value("handles", n)), ["[0]", "[1]"]);
    assert_eq!(values(|out, n| [n, 7].into_iter().for_each(|n| out.value("x", n))), ["[0]", "[1]"]);
    let retyped =
        values(|out, n| if n == 0 { out.value("x", 0_u32) } else { out.value("x", 0_f32) });
    assert_eq!(retyped, ["1 of type 3", "1 of type 5"]);
}

#[test]
fn very_many_sections_are_compared() {
    let found = difference([0, 1], |out, value| {
        for number in 0..30_000 {
            out.section(&number.to_string(), |out| out.value("x", value * (number / 29_999_u32)));
        }
    });
    assert_eq!(found.unwrap().field, "/29999/x");
}
