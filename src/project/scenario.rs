//! A scenario: what it puts in a world.

use std::collections::BTreeMap;

use super::character::DeclaredKind;
use super::decl::{At, LevelDecl, LinkDecl, Literal, ObstacleDecl, ScenarioDecl, Short, SpawnDecl};
use super::document::{Lines, Notes};
use super::formation::Formation;
use crate::animation::Playback;
use crate::behavior::describe::Diagnostics;
use crate::blackboard::{Blackboard, Type, Value, Variable};
use crate::formats::quoted;
use crate::math::Aabb;
use crate::navigation::{Body, Level, LevelOptions, Link, NavError, Obstacle};
use crate::world::{KindId, Relation, World, WorldError};

const MAX_CHARACTERS: u64 = 4_000_000;
const MAX_TEAMS: usize = 1024;

#[derive(Debug)]
pub(super) struct Scenario {
    pub lines: Lines,
    pub decl: ScenarioDecl,
    pub level: Option<Level>,
}

pub(super) struct Ground<'a> {
    level: &'a Level,
    obstacles: Vec<Obstacle>,
    links: Vec<Link>,
}

impl Ground<'_> {
    /// The scenario has been [planned](Scenario::plan) with no errors.
    pub fn build(&self) -> Result<Level, NavError> {
        let mut level = self.level.clone();
        level.build_in(&self.obstacles, &self.links).map(|()| level)
    }
}

impl PartialEq for Ground<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.level.content_hash() == other.level.content_hash()
            && (&self.obstacles, &self.links) == (&other.obstacles, &other.links)
    }
}

/// A scenario with its names looked up, so that nothing is left to go wrong halfway.
#[derive(Default)]
pub(super) struct Plan {
    pub relations: Vec<([u16; 2], Relation)>,
    blocks: Vec<Block>,
}

struct Block {
    /// An index of the project's kinds.
    kind: usize,
    team: u16,
    formation: Formation,
    /// The variables `leader` and `slot`.
    squad: Option<[Variable; 2]>,
    settings: Vec<(Variable, Setting)>,
}

enum Setting {
    Value(Value),
    FirstOf(usize),
}

pub(super) fn level_options(decl: &LevelDecl) -> LevelOptions {
    let setters: [(_, fn(_, _) -> _); 6] = [
        (decl.cell, LevelOptions::with_cell),
        (decl.height, LevelOptions::with_height),
        (decl.climb, LevelOptions::with_climb),
        (decl.slope.map(f32::to_radians), LevelOptions::with_slope),
        (decl.snap, LevelOptions::with_snap),
        (decl.baked_for, LevelOptions::baked_for),
    ];
    let options = LevelOptions::default().with_origin(decl.origin.0);
    setters.into_iter().fold(options, |options, (value, set)| value.into_iter().fold(options, set))
}

fn obstacle(decl: &ObstacleDecl) -> Obstacle {
    Obstacle::cuboid(decl.at.0, decl.size.0 * 0.5).with_turn(decl.facing.to_radians())
}

fn link(decl: &LinkDecl) -> Link {
    let mut link = Link::new(decl.from.0, decl.to.0).with_tag(decl.tag);
    link = decl.cost.into_iter().fold(link, Link::with_cost);
    link = decl.speed.into_iter().fold(link, Link::with_speed);
    link = decl.max_radius.into_iter().fold(link, Link::with_max_radius);
    if decl.one_way { link.one_way() } else { link }
}

/// From one character of a block to the next.
fn usual_spacing(kind: &DeclaredKind) -> f32 {
    let radius = kind
        .file
        .decl
        .movement
        .as_ref()
        .and_then(|it| if let Short::Table(body) = &it.value { body.radius } else { None });
    3.0 * radius.unwrap_or(Body::default().radius())
}

impl Scenario {
    pub fn population(&self) -> u64 {
        self.decl.spawn.iter().map(|it| u64::from(it.count.unwrap_or(1))).sum()
    }

    pub fn occluders(&self) -> Vec<Aabb> {
        self.decl.occluders.iter().map(|it| Aabb::around(it.at.0, it.size.0.abs() * 0.5)).collect()
    }

    /// Its level, and what is built into that.
    pub fn ground(&self) -> Option<Ground<'_>> {
        Some(Ground {
            level: self.level.as_ref()?,
            obstacles: self.decl.obstacles.iter().map(|it| obstacle(it)).collect(),
            links: self.decl.links.iter().map(|it| link(it)).collect(),
        })
    }

    /// Warns of blocks and links that nobody can walk from.
    pub fn note_strays(&self, found: &mut Diagnostics) {
        let (Some(level), mut notes) = (&self.level, self.lines.notes(found)) else { return };
        let blocks = self.decl.spawn.iter().map(|it| (it.offset, it.at.0, "the block's middle"));
        let ends =
            self.decl.links.iter().flat_map(|it| {
                [it.from.0, it.to.0].map(|end| (it.offset, end, "an end of the link"))
            });
        for (offset, _, what) in blocks.chain(ends).filter(|it| level.nearest(it.1, 0.0).is_none())
        {
            notes.warn(offset, format_args!("{what} is off the level"));
        }
    }

    /// `boards` has a blackboard for each kind whose variables are known.
    pub fn plan(
        &self,
        kinds: &[DeclaredKind],
        boards: Option<&[Option<&Blackboard>]>,
        found: &mut Diagnostics,
    ) -> Plan {
        let (decl, notes, mut plan) = (&self.decl, &mut self.lines.notes(found), Plan::default());
        if self.population() > MAX_CHARACTERS || decl.teams.0.len() > MAX_TEAMS {
            let cause = format_args!(
                "a scenario has at most {MAX_CHARACTERS} characters and {MAX_TEAMS} teams"
            );
            return notes.refuse(None, cause).unwrap_or_default();
        }
        for ((name, team), own) in decl.teams.iter().zip(0..) {
            for (others, relation) in
                [(&team.allied, Relation::Allied), (&team.neutral, Relation::Neutral)]
            {
                let others = others
                    .iter()
                    .filter_map(|it| notes.find("team", &name.with(it), decl.teams.names()));
                plan.relations.extend(
                    others
                        .map(|it| ([own, it as u16], relation))
                        .filter(|(pair, _)| pair[0] != pair[1]),
                );
            }
        }
        let first_change = decl
            .obstacles
            .iter()
            .map(|it| it.offset)
            .chain(decl.links.iter().map(|it| it.offset))
            .next();
        first_change.into_iter().for_each(|at| {
            _ = notes.require(at, decl.level.is_some(), "obstacles and links need a level")
        });
        decl.obstacles.iter().for_each(|it| _ = notes.check(it.offset, obstacle(it).check()));
        decl.links.iter().for_each(|it| _ = notes.check(it.offset, link(it).check()));

        let mut names = BTreeMap::new();
        for (index, spawn) in decl.spawn.iter().enumerate() {
            let is_new =
                spawn.name.as_deref().is_none_or(|name| names.insert(name, index).is_none());
            notes.require(spawn.offset, is_new, "another block has its name");
        }
        plan.blocks.extend(decl.spawn.iter().filter_map(|spawn| {
            let team = spawn
                .team
                .as_ref()
                .map_or(Some(0), |it| notes.find("team", it, decl.teams.names()));
            notes.find("kind", &spawn.kind, decl.kinds.names())?;
            let kind = kinds.iter().position(|it| it.name == spawn.kind.value)?;
            let formation =
                notes.check(spawn.offset, Formation::new(spawn, usual_spacing(&kinds[kind])));
            let (squad, settings) = boards
                .and_then(|it| it[kind])
                .map(|it| variables(spawn, it, &names, notes))
                .unwrap_or_default();
            Some(Block { kind, team: team? as u16, formation: formation?, squad, settings })
        }));
        plan
    }
}

type Variables = (Option<[Variable; 2]>, Vec<(Variable, Setting)>);

fn variables(
    spawn: &At<SpawnDecl>,
    board: &Blackboard,
    blocks: &BTreeMap<&str, usize>,
    notes: &mut Notes<'_>,
) -> Variables {
    let squad = spawn.squad.and_then(|_| {
        let keys = board
            .key::<crate::Handle>("leader")
            .ok()
            .zip(board.key::<crate::math::Vec3>("slot").ok());
        let keys = keys
            .ok_or("a kind in squads needs the variables `leader`, a handle, and `slot`, a vec3");
        notes.check(spawn.offset, keys).map(|(leader, slot)| [leader.into(), slot.into()])
    });
    let setting = |(name, value): &(At<String>, Literal)| {
        let variable = notes.check(name.offset, board.find(name))?;
        let (ty, refusal) =
            (board.ty(variable), |cause| format!("variable {}: {cause}", quoted(name)));
        if let (Literal::Text(block), Type::Handle) = (value, ty) {
            let index = blocks
                .get(block.as_str())
                .copied()
                .or_else(|| notes.find("block", &name.with(block), blocks.keys().copied()));
            return Some((variable, Setting::FirstOf(index?)));
        }
        let value = notes.check(name.offset, value.value(ty).map_err(refusal))?;
        notes.check(
            name.offset,
            Blackboard::new().add_dynamic(name, ty, Some(&value), Default::default()),
        )?;
        Some((variable, Setting::Value(value)))
    };
    (squad, spawn.set.iter().filter_map(setting).collect())
}

impl Plan {
    /// So many of one kind, in a square.
    pub fn square(kind: &DeclaredKind, count: u32) -> Self {
        let formation = Formation::square(count, usual_spacing(kind));
        Self {
            blocks: vec![Block { kind: 0, team: 0, formation, squad: None, settings: Vec::new() }],
            ..Self::default()
        }
    }

    /// The plan was made with no errors.
    pub fn carry_out<N, X>(
        self,
        world: &mut World<N, X>,
        kinds: &[KindId],
    ) -> Result<(), WorldError> {
        for ([team, other], relation) in self.relations {
            world.set_relation(team, other, relation)?;
        }

        let mut spawned = Vec::new();
        for Block { kind, team, formation, .. } in &self.blocks {
            let spawn =
                |index| world.spawn(kinds[*kind], *team, formation.root(index), Playback::REST);
            spawned.push((0..formation.count).map(spawn).collect::<Result<Vec<_>, _>>()?);
        }
        for (block, all) in self.blocks.iter().zip(&spawned) {
            let board = world.kind_mut(kinds[block.kind])?.blackboard_mut();
            for (index, &character) in (0..).zip(all) {
                if let Some(([leader, slot], (first, offset))) =
                    block.squad.zip(block.formation.slot(index))
                {
                    board.set_value(leader, character, all[first as usize])?;
                    board.set_value(slot, character, offset)?;
                }
                for (variable, setting) in &block.settings {
                    let value = match setting {
                        Setting::Value(value) => value.clone(),
                        Setting::FirstOf(other) => {
                            spawned[*other].first().copied().unwrap_or_default().into()
                        }
                    };
                    board.set_value(*variable, character, value)?;
                }
            }
        }
        Ok(())
    }
}
