//! What the game does about blows and timers.

use std::f32::consts::TAU;
use std::time::Duration;

use super::{DemoError, Skirmish};
use crate::Handle;
use crate::animation::Player;
use crate::blackboard::{Blackboard, BlackboardError, Key, Scope, VariableOptions};
use crate::math::{Quat, Random, Transform, Vec3};
use crate::world::{TimerDef, WorldError};

const FULL_HP: f32 = 100.0;
/// How far a blow reaches, in metres.
const REACH: f32 = 2.6;
/// The wounded who are this many metres from their posts count as fallen. Else the chases would drain the field.
const DESERTED: f32 = 50.0;
const HEAL_AFTER: Duration = Duration::from_secs(2);
const RESPAWN_AFTER: Duration = Duration::from_secs(3);

/// The ids of timers. A respawn's data is the team.
const HEAL: u32 = 0;
const RESPAWN: u32 = 1;

#[derive(Clone, Copy, Debug)]
pub(super) struct Variables {
    pub activity: Key<u8>,
    hp: Key<f32>,
    /// From 0 to 1.
    haste: Key<f32>,
    /// The middle of a soldier's patrol.
    pub post: Key<Vec3>,
    pub waypoint: Key<Vec3>,
    pub sees_enemy: Key<bool>,
    pub enemy_position: Key<Vec3>,
    enemy: Key<Handle>,
    /// Global, as are the rest.
    seed: Key<u64>,
    strength: Key<u64>,
    spawns: Key<u64>,
}

impl Variables {
    pub fn add(board: &mut Blackboard) -> Result<Self, BlackboardError> {
        let global = VariableOptions::default().with_scope(Scope::Global);
        let waypoint = board.add("waypoint", Vec3::zero())?;
        board.add("pace", 0.0f32)?;
        Ok(Self {
            activity: board.add("activity", 0)?,
            hp: board.add("hp", FULL_HP)?,
            haste: board.add("haste", 0.5)?,
            post: board.add("post", Vec3::zero())?,
            waypoint,
            sees_enemy: board.key("sees_enemy")?,
            enemy_position: board.key("enemy_position")?,
            enemy: board.key("enemy")?,
            seed: board.add_with("seed", 0, global)?,
            strength: board.add_with("strength", 0, global)?,
            spawns: board.add_with("spawns", 0, global)?,
        })
    }
}

impl Skirmish {
    /// Fills an empty field with soldiers. Another seed gives another battle.
    ///
    /// # Errors
    /// The world's kind was removed, or was spawned in but not through the world.
    pub fn muster(&mut self, strength: usize, seed: u64) -> Result<(), DemoError> {
        let board = self.world.kind_mut(self.kind)?.blackboard_mut();
        board.set_seed(seed);
        board.column_mut(self.variables.seed)[0] = seed;
        board.column_mut(self.variables.strength)[0] = strength as u64;
        (0..strength).try_for_each(|soldier| self.spawn(soldier as u16 % 2))
    }

    /// How many soldiers were mustered. Those that are not alive are waiting to come back.
    pub fn strength(&self) -> usize {
        self.global(self.variables.strength) as usize
    }

    /// The seed that they were mustered with.
    pub fn seed(&self) -> u64 {
        self.global(self.variables.seed)
    }

    /// How many have died or deserted so far.
    pub fn deaths(&self) -> u64 {
        self.global(self.variables.spawns)
            .saturating_sub(self.soldiers().rows().alive_count() as u64)
    }

    fn global(&self, variable: Key<u64>) -> u64 {
        self.soldiers().blackboard().column(variable)[0]
    }

    fn spawn(&mut self, team: u16) -> Result<(), DemoError> {
        let (Variables { haste, post, spawns, .. }, number) =
            (self.variables, self.global(self.variables.spawns));
        let mut random = Random::at(self.seed(), number, 0);
        let place = post_in_band(team, self.strength(), &mut random);
        let root = Transform::from_translation(place)
            .with_rotation(Quat::from_rotation_y(random.real(0.0, TAU)));
        let playing = Player::looping(self.cast.locomotion).at(random.real(0.0, 1.0));

        let soldier = self.world.spawn(self.kind, team, root, playing)?;
        let board = self.world.kind_mut(soldier)?.blackboard_mut();
        board.set(haste, soldier, random.real(0.0, 1.0))?;
        board.set(post, soldier, place)?;
        board.column_mut(spawns)[0] = number.wrapping_add(1);
        self.show_or_hide(soldier)
    }

    pub(super) fn apply_rules(&mut self) -> Result<(), DemoError> {
        let (events, hit) = (self.world.shared_events(), self.cast.hit);
        for timer in events.timers() {
            match timer.id {
                HEAL if self.world.contains(timer.owner) => self.heal(timer.owner)?,
                HEAL => {}
                _ => self.spawn(timer.data as u16)?,
            }
        }
        for blow in events.clips().iter().filter(|it| it.event == hit && it.leading) {
            // It may have been struck down earlier in this step.
            if self.world.contains(blow.character) {
                self.strike(blow.character)?;
            }
        }
        Ok(())
    }

    fn strike(&mut self, attacker: Handle) -> Result<(), WorldError> {
        let (Variables { hp, haste, enemy, .. }, world) = (self.variables, &mut self.world);
        let (victim, from) = (*world.get(enemy, attacker)?, world.position(attacker)?);
        if !world.position(victim).is_ok_and(|to| (to - from).mag() <= REACH) {
            return Ok(());
        }
        let before = *world.get(hp, victim)?;
        let after = before - (36.0 - 14.0 * world.get(haste, attacker)?);
        world.set(hp, victim, after)?;
        if after <= 0.0 {
            self.fall(victim)?;
        } else if before == FULL_HP {
            self.heal_later(victim)?;
        }
        Ok(())
    }

    fn fall(&mut self, soldier: Handle) -> Result<(), WorldError> {
        let respawn = TimerDef::after(self.world.steps_in(RESPAWN_AFTER), RESPAWN);
        let respawn = respawn.with_data(self.world.team(soldier)?.into());
        self.world.despawn(soldier)?;
        self.world.schedule(respawn).map(drop)
    }

    fn heal(&mut self, soldier: Handle) -> Result<(), WorldError> {
        let post = *self.world.get(self.variables.post, soldier)?;
        if (self.world.position(soldier)? - post).mag() > DESERTED {
            return self.fall(soldier);
        }
        let hp = (self.world.get(self.variables.hp, soldier)? + 10.0).min(FULL_HP);
        self.world.set(self.variables.hp, soldier, hp)?;
        if hp < FULL_HP { self.heal_later(soldier) } else { Ok(()) }
    }

    fn heal_later(&mut self, soldier: Handle) -> Result<(), WorldError> {
        let timer = TimerDef::after(self.world.steps_in(HEAL_AFTER), HEAL);
        self.world.schedule(timer.with_owner(soldier)).map(drop)
    }
}

/// The field is a square with five square metres a soldier, and the teams hold bands of it in turn.
fn post_in_band(team: u16, strength: usize, random: &mut Random) -> Vec3 {
    const BAND_WIDTH: f32 = 36.0;
    let side = (5.0 * strength as f32).sqrt();
    let pairs = ((side / (2.0 * BAND_WIDTH)).round() as usize).max(1);
    let band = (2 * random.below(pairs) + usize::from(team)) as f32 + random.real(0.1, 0.9);
    Vec3::new((band / (2 * pairs) as f32 - 0.5) * side, 0.0, random.real(-0.5, 0.5) * side)
}
