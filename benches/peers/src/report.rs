//! The results, for people and for programs.

use serde_json::{Value, json};

use crate::contest::Comparison;

pub fn json(comparisons: &[Comparison]) -> String {
    let object = |row: &Comparison| json!({ "name": row.name, "peer": row.peer, "ratio": row.ratio(), "target": row.target });
    format!("{:#}", comparisons.iter().map(object).collect::<Value>())
}

pub fn table(comparisons: &[Comparison]) -> String {
    let heading = ["name", "peer", "per", "phalanx ns", "peer ns", "ratio", "target"];
    let mut rows = vec![heading.map(String::from)];
    rows.extend(comparisons.iter().map(cells));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let pad = |(column, cell): (usize, &String)| match column {
        3..6 => format!("{cell:>0$}", width(column)),
        _ => format!("{cell:<0$}", width(column)),
    };
    let line = |row: &[String; 7]| {
        row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn cells(row: &Comparison) -> [String; 7] {
    let verdict = |target| if row.ratio() >= target { "met" } else { "MISSED" };
    [
        row.name.clone(),
        row.peer.into(),
        row.unit.into(),
        format!("{:.2}", row.our_nanos),
        format!("{:.2}", row.peer_nanos),
        format!("{:.1}x", row.ratio()),
        row.target.map_or("none".into(), |target| format!("{target}x, {}", verdict(target))),
    ]
}
