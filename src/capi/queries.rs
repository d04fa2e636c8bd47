//! Teams, and who is near
//!
//! A query goes by where roots are, among all kinds. Obstacles hide nobody from it. A node with
//! `PHX_USES_QUERIES` may ask `PhxBlock.world`, which has everyone as they were when this step's trees began.

use super::*;
use crate::world::{Nearby, Query, Relation};

/// How two teams stand to each other.
pub type PhxRelation = u32;
/// The default. Each perceives the other as enemies.
pub const PHX_RELATION_HOSTILE: PhxRelation = 0;
pub const PHX_RELATION_NEUTRAL: PhxRelation = 1;
/// As a team is to itself.
pub const PHX_RELATION_ALLIED: PhxRelation = 2;

const RELATIONS: [Relation; 3] = [Relation::Hostile, Relation::Neutral, Relation::Allied];

/// Whom a query finds, by how they stand to its `team`.
pub type PhxTeams = u32;
pub const PHX_TEAMS_ALL: PhxTeams = 0;
/// Only that team.
pub const PHX_TEAMS_SAME: PhxTeams = 1;
pub const PHX_TEAMS_HOSTILE: PhxTeams = 2;
pub const PHX_TEAMS_NEUTRAL: PhxTeams = 3;
/// That team and its allies.
pub const PHX_TEAMS_ALLIED: PhxTeams = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxQueryDef {
    pub size: usize,
    pub center: PhxVec3,
    /// By default it has no end.
    pub radius: f32,
    pub teams: PhxTeams,
    /// The only kind to find, or null.
    pub kind: PhxKind,
    /// A character to pass over, or null.
    pub except: PhxCharacter,
    pub team: u16,
    /// Whether it also finds those who are not noticeable, or are of an unnoticed kind.
    pub unnoticeable: PhxBool,
}
def!(PhxQueryDef, radius: f32::INFINITY);

/// Fills in the defaults of a `PhxQueryDef`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_default_query_def(def: *mut PhxQueryDef, size: usize) -> PhxStatus {
    write_defaults(def, size)
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PhxNearby {
    pub character: PhxCharacter,
    pub position: PhxVec3,
    pub distance: f32,
    pub team: u16,
}

/// It holds both ways, and is part of a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_set_relation(
    world: PhxWorld,
    team: u16,
    other: u16,
    relation: PhxRelation,
) -> PhxStatus {
    call(|| {
        Ok(world.lock()?.world.set_relation(
            team,
            other,
            choose(relation, "PhxRelation", &RELATIONS)?,
        )?)
    })
}

/// How two teams stand to each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_relation(
    world: PhxWorld,
    team: u16,
    other: u16,
    relation: *mut PhxRelation,
) -> PhxStatus {
    answer(relation, || {
        Ok(match world.read()?.world.relation(team, other) {
            Relation::Hostile => PHX_RELATION_HOSTILE,
            Relation::Neutral => PHX_RELATION_NEUTRAL,
            Relation::Allied => PHX_RELATION_ALLIED,
        })
    })
}

/// Lists all whom a query finds: the nearest first, then by kind and row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_within(
    world: PhxWorld,
    def: *const PhxQueryDef,
    found: *mut PhxNearby,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> PhxStatus {
    call(|| {
        thread_local!(static FOUND: std::cell::Cell<Vec<Nearby>> = const { std::cell::Cell::new(Vec::new()) });
        let (query, mut all) = (read_def(def, "def")?.query()?, FOUND.take());
        match world {
            BLOCK_WORLD => {
                ask_in_block(|proximity, block| proximity.within(block, &query, &mut all))?
            }
            _ => world.read()?.world.within(&query, &mut all),
        }
        let written =
            write_list(all.drain(..).map(PhxNearby::from), (found, size, capacity), count);
        FOUND.set(all);
        written
    })
}

/// The first of those. Its `character` is null if there is nobody.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn phx_world_nearest(
    world: PhxWorld,
    def: *const PhxQueryDef,
    found: *mut PhxNearby,
    size: usize,
) -> PhxStatus {
    answer_sized(found, size, || {
        let query = read_def(def, "def")?.query()?;
        let nearest = match world {
            BLOCK_WORLD => ask_in_block(|proximity, block| proximity.nearest(block, &query))?,
            _ => world.read()?.world.nearest(&query),
        };
        Ok(nearest.map(PhxNearby::from).unwrap_or_default())
    })
}

impl PhxQueryDef {
    fn query(&self) -> Result<Query> {
        let all = Query::within(cast(self.center), self.radius).except(self.except.get());
        let [hostile, neutral, allied] = RELATIONS.map(|it| all.related_to(self.team, it));
        let query = choose(
            self.teams,
            "PhxTeams",
            &[all, all.of_team(self.team), hostile, neutral, allied],
        )?;
        let query = if self.kind.id == 0 { query } else { query.of_kind(self.kind.get()?) };
        Ok(if self.unnoticeable == 0 { query } else { query.with_unnoticeable() })
    }
}

impl From<Nearby> for PhxNearby {
    fn from(Nearby { character, team, position, distance }: Nearby) -> Self {
        Self { character: cast(character), position: cast(position), distance, team }
    }
}
