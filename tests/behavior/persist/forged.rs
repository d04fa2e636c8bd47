//! Any content behind a valid checksum is refused, or is harmless.

use std::collections::VecDeque;
use std::ops::Range;

use phalanx::Executor;
use phalanx::behavior::{Agents, Reset, TreeSet, Who};
use phalanx::math::Random;
use phalanx::snapshot::{Persist, Snapshot};
use xxhash_rust::xxh3::xxh3_64;

use crate::common::effort;
use crate::persist::{root, save};
use crate::walk::generator::{Generator, board};
use crate::walk::probes::{Probe, registry};
use crate::walk::rig::{Rig, SECOND};

/// Where the records of each hashed field are.
fn payloads(bytes: &[u8], mut section: Range<usize>, found: &mut Vec<Range<usize>>) {
    let number = |at: usize| u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) as usize;
    while !section.is_empty() {
        let (tag, flags) = (bytes[section.start], bytes[section.start + 1]);
        let start = section.start + 18 + number(section.start + 2);
        let payload = start..start + number(start - 8);
        section.start = payload.end;
        match tag {
            _ if flags & 1 == 1 || payload.is_empty() => {}
            0 => payloads(bytes, payload, found),
            _ => found.push(payload),
        }
    }
}

fn mutated(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let (end, mut fields, mut forged) = (bytes.len() - 8, Vec::new(), bytes.to_vec());
    payloads(bytes, 20..end, &mut fields);
    for _ in 0..=random.below(3) {
        let field = fields[random.below(fields.len())].clone();
        match random.below(8) {
            0 => forged[20 + random.below(end - 20)] ^= 1 << random.below(8),
            1 => forged[field].fill(0xFF),
            2 => forged[field].fill(0),
            3 | 4 => forged[field.start + random.below(field.len())] = random.bits() as u8,
            _ => forged[field.start] ^= 1 << random.below(8),
        }
    }
    let checksum = xxh3_64(&forged[..end]);
    forged[end..].copy_from_slice(&checksum.to_le_bytes());
    forged
}

fn exercise(agents: &mut Agents<Probe>, trees: [&TreeSet; 2], random: &mut Random) {
    agents.spawn();
    let calls = &mut vec![VecDeque::new(); agents.rows().row_count()][..];
    for _ in 0..6 {
        let nodes = agents.tree().nodes();
        let node = nodes[random.below(nodes.len())].id;
        match random.below(12) {
            0 => agents.halt(Who::All, node, &mut *calls, &()),
            1 => agents.reset(Who::All, Reset::Branch(node), &mut *calls, &()),
            2 => agents.pause(Who::All, &mut *calls, &()),
            3 => agents.resume(Who::All, &mut *calls, &()),
            4 => agents.reload(trees[random.below(2)], &registry(), &mut *calls, &()),
            _ => agents.tick(SECOND / 10, &mut *calls, &(), &Executor::serial()),
        }
        .unwrap();
    }
    save(agents);
    agents.despawn(Who::All, calls, &()).unwrap();
}

#[test]
fn a_forged_snapshot_changes_nothing_or_runs_on() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..effort(120) {
        let (mut generator, random) = (Generator::new(seed), &mut Random::new(seed));
        let (trees, other) = (generator.trees(2), generator.trees(1));
        let mut rig = Rig::new(&trees, board());
        let commands = generator.commands(8, rig.agents.tree().nodes().len(), 12);
        commands.iter().for_each(|command| rig.apply(command));
        let bytes = save(&rig.agents);
        for _ in 0..40 {
            let (forged, mut agents) = (mutated(&bytes, random), rig.agents.clone());
            let Ok(snapshot) = Snapshot::open(&forged) else { continue };
            let verdict = agents.check(snapshot.root());
            assert_eq!(agents.restore(snapshot.root()), verdict);
            if verdict.is_ok() {
                exercise(&mut agents, [&trees, &other], random);
                accepted += 1;
            } else {
                assert!(save(&agents) == bytes, "seed {seed}");
                refused += 1;
            }
        }
    }
    assert!(accepted.min(refused) > effort(1000), "{accepted} accepted, {refused} refused");
}

/// With either, a retry would never end.
#[test]
fn flags_that_would_give_two_answers_are_refused() {
    let cases = [
        ("<RoundRobin><a says='R'/><b says='F'/></RoundRobin>", "current"),
        ("<Claim><a says='R'/></Claim>", "refused"),
    ];
    for (tree, flag) in cases {
        let mut rig = Rig::with(&format!("<RepeatUntilSuccess>{tree}</RepeatUntilSuccess>"), "", 2);
        // Row 1 goes one child further, or is refused.
        rig.statuses();
        rig.apply(&crate::walk::rig::Command::Halt(vec![rig.agent(1)], 1));
        rig.statuses();
        let mut bytes = save(&rig.agents);
        rig.agents.check(root(&bytes)).unwrap();
        let at = bytes.windows(flag.len()).rposition(|name| name == flag.as_bytes()).unwrap();
        bytes[at + flag.len() + 12] = 0b11;
        let end = bytes.len() - 8;
        let checksum = xxh3_64(&bytes[..end]);
        bytes[end..].copy_from_slice(&checksum.to_le_bytes());
        let error = rig.agents.check(root(&bytes)).unwrap_err().to_string();
        assert!(error.contains(flag) && error.ends_with("rules this one out"), "{error}");
    }
}
