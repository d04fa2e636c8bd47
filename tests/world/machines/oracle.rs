//! Random machines beside the rules, followed for one character at a time.

use phalanx::Handle;
use phalanx::math::Random;

use super::*;
use crate::common::{effort, same_everywhere};

const LAYERS: [&str; 2] = ["base", "upper"];
const TRIGGERS: [&str; 2] = ["t", "u"];
type Test = fn(f32, f32) -> bool;
const CONDITIONS: [(&str, Test); 4] = [
    ("x > 0.5", |x, _| x > 0.5),
    ("y < 0.3", |_, y| y < 0.3),
    ("x < y", |x, y| x < y),
    ("x > 0.2 && y > 0.7", |x, y| x > 0.2 && y > 0.7),
];

fn machine(layer: &str, random: &mut Random) -> MachineDef {
    let count = 1 + random.below(12);
    let states = Vec::from_iter((0..count).map(|at| {
        let mut state =
            StateDef::empty(format!("s{at}")).with_speed([1.0, 1.0, 2.0, -1.0][random.below(4)]);
        (0..random.below(3))
            .for_each(|_| state.clips.push(["a", "b", "c", "line"][random.below(4)].to_owned()));
        state.wrap = [Wrap::Loop, Wrap::Clamp][random.below(2)];
        state
    }));
    (0..random.below(30)).fold(MachineDef::new(layer, states), |machine, _| {
        let mut it = TransitionDef::from_any(&format!("s{}", random.below(count)));
        it.from = (0..random.below(3)).map(|_| format!("s{}", random.below(count))).collect();
        it.condition = random.chance(0.7).then(|| CONDITIONS[random.below(4)].0.to_owned());
        it.trigger = random.chance(0.3).then(|| TRIGGERS[random.below(2)].to_owned());
        it.exit_time = random.chance(0.4).then(|| [0.3, 0.7, 1.0][random.below(3)]);
        (it.fade, it.priority) = ([0.0, 0.3][random.below(2)], random.below(3) as i32);
        (it.interrupts, it.keeps_phase) = (random.chance(0.5), random.chance(0.3));
        machine.with(it)
    })
}

/// How much of its clip a layer has played.
fn played(crowd: &Crowd, playback: &Playback) -> Option<f32> {
    let player = playback.current()?;
    let phase = player.time() / crowd.clip(player.clip()).map_or(1.0, |it| it.duration());
    Some(if player.speed() < 0.0 { 1.0 - phase } else { phase })
}

/// A layer's state, and how much it had played in the step before.
type Layer = (usize, f32);

/// The transition that a layer takes.
fn choose(
    def: &MachineDef,
    (state, before): Layer,
    (part, is_fading): (Option<f32>, bool),
    holds: impl Fn(&TransitionDef) -> bool,
) -> Option<&TransitionDef> {
    let StateDef { name, wrap, .. } = &def.states[state];
    let leaves = |it: &TransitionDef| {
        it.from.contains(name) || (it.from.is_empty() && (it.to != *name || it.trigger.is_some()))
    };
    let has_played =
        |exit| part.is_none_or(|part| part >= exit || (*wrap == Wrap::Loop && part < before));
    let open = def.transitions.iter().filter(|it| {
        leaves(it)
            && holds(it)
            && it.exit_time.is_none_or(has_played)
            && (it.interrupts || !is_fading)
    });
    open.min_by_key(|it| -it.priority)
}

fn play(seed: u64, executor: &Executor) -> Vec<StateEvent> {
    let (mut random, mut crowd, mut board, mut all_events) =
        (Random::new(seed), crowd(), board(), Vec::new());
    let def = LAYERS
        .iter()
        .fold(ControllerDef::default(), |def, layer| def.with_machine(machine(layer, &mut random)));
    let (triggers, numbers) = (
        TRIGGERS.map(|it| board.add(it, false).unwrap()),
        ["x", "y"].map(|it| board.key::<f32>(it).unwrap()),
    );
    let (mut controller, layers) = (
        Controller::new(def.clone(), &crowd, &mut board).unwrap(),
        LAYERS.map(|it| crowd.find_layer(it).unwrap()),
    );
    let mut living: Vec<(Handle, [Layer; 2])> = Vec::new();
    for step in 0..40 {
        // A newborn plays something already, so that the oracle need not know its first phase.
        for _ in 0..if step == 0 { 70 } else { random.below(2) } {
            let (it, _) = (board.spawn(), crowd.spawn(Affine::IDENTITY, Playback::REST).unwrap());
            for (layer, def) in layers.into_iter().zip(&def.machines) {
                let first = Player::new(crowd.find_clip("a").unwrap(), def.states[0].wrap);
                crowd.character(it).unwrap().cross_fade(layer, first, 0.0).unwrap();
            }
            living.push((it, [(0, 0.0); 2]));
        }
        if step % 5 == 4 {
            let gone = living.swap_remove(random.below(living.len())).0;
            board.despawn(gone).and(crowd.despawn(gone)).unwrap();
        }
        living.sort_by_key(|it| it.0.row());

        let (mut events, mut expected) = (Vec::new(), Vec::new());
        for (it, states) in &mut living {
            for key in numbers.into_iter().filter(|_| step % 3 == 0) {
                board.set(key, *it, random.real(0.0, 1.0)).unwrap();
            }
            triggers
                .into_iter()
                .filter(|_| random.chance(0.1))
                .for_each(|key| board.set(key, *it, true).unwrap());
            let ([x, y], set) = (
                numbers.map(|key| *board.get(key, *it).unwrap()),
                triggers.map(|key| *board.get(key, *it).unwrap()),
            );
            let trigger = |it: &TransitionDef| {
                it.trigger.as_ref().and_then(|name| TRIGGERS.iter().position(|it| it == name))
            };
            let holds = |it: &TransitionDef| {
                trigger(it).is_none_or(|at| set[at])
                    && it.condition.as_ref().is_none_or(|text| {
                        CONDITIONS.iter().any(|(own, test)| own == text && test(x, y))
                    })
            };
            let (mut left, mut taken) = (set, Vec::new());
            for ((layer, def), state) in layers.into_iter().zip(&def.machines).zip(states) {
                let (playback, id) =
                    (*crowd.character(*it).unwrap().playback(layer).unwrap(), |at: usize| {
                        StateId::named(&def.states[at].name)
                    });
                events.extend(controller.state(&board, *it, &def.layer).is_none().then_some((
                    *it,
                    layer,
                    id(0),
                    true,
                )));
                let part = played(&crowd, &playback);
                let chosen = choose(def, *state, (part, playback.fade_left() > 0.0), holds);
                state.1 = part.filter(|_| chosen.is_none_or(|it| it.keeps_phase)).unwrap_or(0.0);
                if let Some(chosen) = chosen {
                    let to = def.states.iter().position(|it| it.name == chosen.to).unwrap();
                    events.extend([(*it, layer, id(state.0), false), (*it, layer, id(to), true)]);
                    trigger(chosen).into_iter().for_each(|at| left[at] = false);
                    taken.push((layer, &def.states[to], state.1));
                    state.0 = to;
                }
            }
            expected.push((left, taken));
        }

        controller.step(&mut crowd, &mut board, executor).unwrap();
        assert_eq!(
            Vec::from_iter(controller.events().iter().map(|it| (
                it.character,
                it.layer,
                it.state,
                it.entered
            ))),
            events,
            "seed {seed}, step {step}"
        );
        for (&(it, states), (left, taken)) in living.iter().zip(expected) {
            assert_eq!(triggers.map(|key| *board.get(key, it).unwrap()), left);
            assert_eq!(
                LAYERS.map(|layer| controller.state(&board, it, layer).unwrap().to_owned()),
                states.map(|it| format!("s{}", it.0))
            );
            for (layer, state, part) in taken {
                let playback = *crowd.character(it).unwrap().playback(layer).unwrap();
                let is_own = |it: &Player| {
                    state.clips.contains(&crowd.clip_names()[it.clip().index()])
                        && (it.wrap(), it.speed()) == (state.wrap, state.speed)
                };
                assert!(playback.current().map_or(state.clips.is_empty(), is_own));
                assert!(
                    played(&crowd, &playback).is_none_or(|it| (it - part).abs() < 1e-5),
                    "seed {seed}, step {step}"
                );
            }
        }
        all_events.extend_from_slice(controller.events());
        crowd.advance(DT, executor).unwrap();
    }
    all_events
}

#[test]
fn machines_follow_the_rules_on_every_back_end() {
    let events = (0..effort(60)).map(|seed| {
        if seed < 2 {
            same_everywhere(|it| play(seed, it))
        } else {
            play(seed, &Executor::serial())
        }
    });
    assert!(events.map(|it| it.len()).sum::<usize>() > 10_000);
}
