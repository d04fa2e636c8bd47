//! The guard tree, over a population of which a twentieth changes before each tick.

use std::time::Duration;

use phalanx::Executor;
use phalanx::behavior::{Agents, Block, Leaf, Node, Outcome, Tree};
use phalanx::math::Random;

const LOW_HP: f32 = 30.0;
const ATTACK: u8 = 1;
const FLEE: u8 = 2;
const PATROL: u8 = 3;

/// How the leaves are written.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    Masks,
    Closures,
}

#[derive(Clone, Copy)]
enum Guard {
    SeesEnemy,
    Healthy,
    Hurt,
    Act(u8, Outcome),
}

/// `hp`, `sees_enemy` and the latest action.
type Columns<'a> = (&'a [f32], &'a [bool], &'a mut [u8]);

impl Leaf<Columns<'_>> for Guard {
    #[inline(always)]
    fn tick(&self, block: Block<'_>, (hp, sees_enemy, action): &mut Columns<'_>) -> Outcome {
        match *self {
            Self::SeesEnemy => Outcome::success_if(block.is_true(sees_enemy)),
            Self::Healthy => Outcome::success_if(block.greater(hp, LOW_HP)),
            Self::Hurt => Outcome::success_if(block.less_equal(hp, LOW_HP)),
            Self::Act(number, outcome) => {
                block.fill(action, number);
                outcome
            }
        }
    }
}

struct OneByOne(Guard);

impl Leaf<Columns<'_>> for OneByOne {
    #[inline(always)]
    fn tick(&self, block: Block<'_>, (hp, sees_enemy, action): &mut Columns<'_>) -> Outcome {
        match self.0 {
            Guard::SeesEnemy => block.each(|agent| sees_enemy[agent]),
            Guard::Healthy => block.each(|agent| hp[agent] > LOW_HP),
            Guard::Hurt => block.each(|agent| hp[agent] <= LOW_HP),
            Guard::Act(number, outcome) => {
                block.agents().for_each(|agent| action[agent] = number);
                outcome
            }
        }
    }
}

fn population<L>(count: usize, leaf: impl Fn(Guard) -> L) -> Agents<L> {
    let condition = |guard| Node::condition(leaf(guard));
    let action = |number, outcome| Node::action(leaf(Guard::Act(number, outcome)));
    let root = Node::reactive_selector([
        Node::reactive_sequence([
            condition(Guard::SeesEnemy),
            condition(Guard::Healthy),
            action(ATTACK, Outcome::SUCCESS),
        ]),
        Node::reactive_sequence([condition(Guard::Hurt), action(FLEE, Outcome::RUNNING)]),
        action(PATROL, Outcome::RUNNING),
    ]);
    let mut agents = Agents::new(Tree::new(root).unwrap());
    for _ in 0..count {
        agents.spawn();
    }
    agents
}

enum Population {
    Masks(Agents<Guard>),
    Closures(Agents<OneByOne>),
}

pub struct Guards {
    population: Population,
    executor: Executor,
    hp: Vec<f32>,
    sees_enemy: Vec<bool>,
    action: Vec<u8>,
    random: Random,
}

impl Guards {
    /// Guards that have been ticked once, checked, and disturbed for the next tick.
    pub fn new(count: usize, style: Style, executor: Executor) -> Self {
        let mut guards = Self {
            population: match style {
                Style::Masks => Population::Masks(population(count, |guard| guard)),
                Style::Closures => Population::Closures(population(count, OneByOne)),
            },
            executor,
            hp: vec![0.0; count],
            sees_enemy: vec![false; count],
            action: vec![0; count],
            random: Random::new(1),
        };
        (0..count).for_each(|row| guards.draw_inputs(row));
        guards.tick();
        guards.check();
        guards.disturb();
        guards
    }

    /// The measured work.
    pub fn tick(&mut self) {
        let dt = Duration::from_millis(16);
        let columns = (&self.hp[..], &self.sees_enemy[..], &mut self.action[..]);
        match &mut self.population {
            Population::Masks(agents) => agents.tick(dt, columns, &(), &self.executor),
            Population::Closures(agents) => agents.tick(dt, columns, &(), &self.executor),
        }
        .unwrap();
    }

    /// Gives a twentieth of the guards new inputs, so that the next tick has actions to halt.
    pub fn disturb(&mut self) {
        for _ in 0..self.hp.len() / 20 {
            let row = self.random.below(self.hp.len());
            self.draw_inputs(row);
        }
    }

    fn check(&self) {
        for (row, &action) in self.action.iter().enumerate() {
            let calm = if self.sees_enemy[row] { ATTACK } else { PATROL };
            assert_eq!(action, if self.hp[row] <= LOW_HP { FLEE } else { calm });
        }
    }

    fn draw_inputs(&mut self, row: usize) {
        self.hp[row] = self.random.below(100) as f32;
        self.sees_enemy[row] = self.random.chance(0.5);
    }
}
