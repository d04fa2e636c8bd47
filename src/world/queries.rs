//! Who is near a place, among all kinds: for the host, and for nodes.

use super::teams::{Relation, Relations};
use super::whereabouts::Directory;
use super::{KindId, World};
use crate::Handle;
use crate::behavior::{Block, Ports};
use crate::math::Vec3;
use crate::simd::StandardFloats;
use crate::spatial::distance_squared;
use crate::spatial::grid::team_bit;

/// Whom to look for, by where their roots are. Obstacles hide nobody from it.
///
/// ```
/// use phalanx::math::Vec3;
/// use phalanx::world::Query;
///
/// let blast = Query::within(Vec3::new(4.0, 0.0, 9.0), 3.0).enemies_of(0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    pub(super) center: Vec3,
    radius: f32,
    teams: Teams,
    kind: Option<KindId>,
    except: Handle,
    finds_unnoticeable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Teams {
    All,
    Only(u16),
    Related(u16, Relation),
}

impl Query {
    /// All who are noticeable within a radius, which may be infinite. It finds nobody if the centre is
    /// not finite, or the radius is negative or NaN.
    pub const fn within(center: Vec3, radius: f32) -> Self {
        Self {
            center,
            radius,
            teams: Teams::All,
            kind: None,
            except: Handle::NONE,
            finds_unnoticeable: false,
        }
    }

    /// Only those of one team. It replaces any other choice of teams.
    #[must_use]
    pub const fn of_team(self, team: u16) -> Self {
        Self { teams: Teams::Only(team), ..self }
    }

    /// Only those whose team stands so to this one. It replaces any other choice of teams.
    #[must_use]
    pub const fn related_to(self, team: u16, relation: Relation) -> Self {
        Self { teams: Teams::Related(team, relation), ..self }
    }

    /// Only those who are hostile to a team.
    #[must_use]
    pub const fn enemies_of(self, team: u16) -> Self {
        self.related_to(team, Relation::Hostile)
    }

    /// Only those of a team and of its allies.
    #[must_use]
    pub const fn allies_of(self, team: u16) -> Self {
        self.related_to(team, Relation::Allied)
    }

    /// Only those of one kind.
    #[must_use]
    pub const fn of_kind(self, kind: KindId) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// Not this one, such as the one who asks.
    #[must_use]
    pub const fn except(self, character: Handle) -> Self {
        Self { except: character, ..self }
    }

    /// Also those who are not noticeable, or are of an [unnoticed](super::KindDef::unnoticed) kind.
    #[must_use]
    pub const fn with_unnoticeable(self) -> Self {
        Self { finds_unnoticeable: true, ..self }
    }

    /// The square of the radius, unless it can find nobody.
    pub(super) fn reach(&self) -> Option<f32> {
        let is_valid = self.radius >= 0.0 && self.center.as_array().iter().all(|it| it.is_finite());
        is_valid.then(|| (self.radius * self.radius).min(f32::MAX))
    }

    #[inline]
    pub(super) fn accepts_team(&self, team: u16, relations: &Relations) -> bool {
        match self.teams {
            Teams::All => true,
            Teams::Only(only) => team == only,
            Teams::Related(own, relation) => relations.get([own, team]) == relation,
        }
    }

    /// The [bits](team_bit) of all the teams that it may find, and perhaps more.
    #[inline]
    pub(super) fn team_bits(&self, relations: &Relations) -> u16 {
        match self.teams {
            Teams::Only(team) => team_bit(team),
            Teams::Related(team, Relation::Hostile) => !team_bit(team) | team_bit(u16::MAX),
            Teams::Related(team, _) if relations.peace.is_empty() => team_bit(team),
            _ => !0,
        }
    }

    /// Whether it finds someone, wherever that is.
    #[inline]
    pub(super) fn accepts(&self, who: &Whereabout, relations: &Relations) -> bool {
        (who.is_noticeable || self.finds_unnoticeable)
            && who.character != self.except
            && self.kind.is_none_or(|kind| kind == who.character.into())
            && self.accepts_team(who.team, relations)
    }

    /// The same, if that is within `reach`. Its distance is still a square.
    #[inline]
    pub(super) fn find(
        &self,
        who: &Whereabout,
        reach: f32,
        relations: &Relations,
    ) -> Option<Nearby> {
        let Whereabout { character, team, position, .. } = *who;
        let distance = distance_squared(position, self.center);
        (distance <= reach && self.accepts(who, relations)).then_some(Nearby {
            character,
            team,
            position,
            distance,
        })
    }
}

/// What a query goes by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Whereabout {
    pub character: Handle,
    pub position: Vec3,
    pub team: u16,
    pub is_noticeable: bool,
}

impl Whereabout {
    pub const NOBODY: Self = Self {
        character: Handle::NONE,
        position: Vec3::new(0.0, 0.0, 0.0),
        team: 0,
        is_noticeable: false,
    };
}

/// Someone whom a [`Query`] has found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearby {
    /// Who.
    pub character: Handle,
    /// Its team.
    pub team: u16,
    /// Where its root is.
    pub position: Vec3,
    /// From the query's centre.
    pub distance: f32,
}

impl Nearby {
    /// By distance, then by kind and row.
    fn rank(&self) -> (u32, u8, usize) {
        (self.distance.to_bits(), self.character.family(), self.character.row())
    }

    fn with_root_taken(self) -> Self {
        Self { distance: self.distance.sqrt(), ..self }
    }
}

/// Sorts what was found, and turns its squares into distances.
fn finish(found: &mut [Nearby]) {
    found.sort_unstable_by_key(Nearby::rank);
    found.iter_mut().for_each(|it| *it = it.with_root_taken());
}

/// Queries. They see every change at once, and any number of threads may ask. The first few after a
/// step look at everyone; then an index is built, which lasts until the next step or
/// [`World::kind_mut`].
impl<N, X> World<N, X> {
    /// Replaces `found` by all whom a query finds: the nearest first, then by kind and row.
    pub fn within(&self, query: &Query, found: &mut Vec<Nearby>) {
        found.clear();
        let (Some(reach), _floats) = (query.reach(), StandardFloats::enter()) else { return };
        let take = |who: Whereabout| found.extend(query.find(&who, reach, &self.relations));
        if let Some((index, moved)) =
            self.whereabouts.visit_unindexed(&self.kinds, &self.relations, take)
        {
            index.each(query, reach, moved, found);
        }
        finish(found);
    }

    /// The first whom [`World::within`] would give.
    pub fn nearest(&self, query: &Query) -> Option<Nearby> {
        let (reach, _floats, mut best) = (query.reach()?, StandardFloats::enter(), None);
        let take = |who: Whereabout| {
            if let Some(found) = query.find(&who, reach, &self.relations) {
                best = best.into_iter().chain([found]).min_by_key(Nearby::rank);
            }
        };
        let indexed = self.whereabouts.visit_unindexed(&self.kinds, &self.relations, take);
        let other = indexed.and_then(|(index, moved)| index.nearest(query, reach, moved));
        best.into_iter().chain(other).min_by_key(Nearby::rank).map(Nearby::with_root_taken)
    }
}

/// Lets a node of yours make [queries](Query). They see everyone as they were when the trees of this
/// step began. Outside a world's tick, as in the hooks of a despawn, they find nobody.
///
/// ```
/// use phalanx::animation::Characters;
/// use phalanx::behavior::{Block, Outcome, Registry, UserNode};
/// use phalanx::world::{Proximity, Query};
///
/// struct HasCompany(Proximity);
///
/// impl UserNode<Characters<'_>> for HasCompany {
///     fn tick(&self, block: &mut Block, characters: &mut Characters) -> Outcome {
///         block.each(|block, agent| {
///             let around = Query::within(characters.roots()[agent].translation(), 5.0);
///             let friends = around.allies_of(block.team(agent)).except(block.handle(agent));
///             self.0.nearest(block, &friends).is_some()
///         })
///     }
/// }
///
/// Registry::new().condition("HasCompany", |ports| HasCompany(Proximity::new(ports)));
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Proximity {}

impl Proximity {
    /// Has the world index its characters before each tick of this tree.
    pub fn new(ports: &mut Ports<'_, '_>) -> Self {
        ports.want_index();
        Self {}
    }

    /// As [`World::within`].
    pub fn within<X>(&self, block: &Block<'_, X>, query: &Query, found: &mut Vec<Nearby>) {
        found.clear();
        if let Some((index, reach)) = index_of(block).zip(query.reach()) {
            index.each(query, reach, &[], found);
            finish(found);
        }
    }

    /// As [`World::nearest`].
    pub fn nearest<X>(&self, block: &Block<'_, X>, query: &Query) -> Option<Nearby> {
        index_of(block)?.nearest(query, query.reach()?, &[]).map(Nearby::with_root_taken)
    }
}

pub(super) fn index_of<'a, X>(block: &Block<'a, X>) -> Option<&'a Directory> {
    block.lent()?.downcast_ref()
}
