//! Putting new definitions under living characters.

use super::{Kind, KindDef, LoadReport, World, WorldError, WorldNode};
use crate::navigation::Level;
use crate::snapshot::Adjustment;

/// Patching a running world. Each call costs about as much as a [save](World::save) and a [load](World::load), or at most two.
impl<N: WorldNode<X> + 'static, X> World<N, X> {
    /// Gives the kind of this name another definition, and reports what did not fit. Its characters keep their handles,
    /// places, variables and orders. Your nodes get the hooks of a [reload](World::reload).
    ///
    /// # Errors
    /// No kind has its name, [`World::add_kind`] would refuse it, or a kind was spawned in but not through the world. The world is
    /// then as it was.
    pub fn replace_kind(&mut self, def: KindDef<N>) -> Result<LoadReport, WorldError> {
        let id = self.find_kind(&def.name);
        let id = id.ok_or_else(|| WorldError::BadKind {
            name: def.name.clone(),
            cause: "none has its name",
        })?;
        let (mut new, mut bytes) = (Kind::new(def, id, self.options.history)?, Vec::new());
        new.crowd.take_over_sharing(&self.kind(id)?.crowd);
        self.check_rows()?;
        // Once they are halted, a load no longer sees who was in the nodes that go.
        let foreseen = new.adjustments_from(self.kind(id)?, id.index() as u8, &mut bytes)?;
        let (agents, characters, context) = self.tree_mut(id)?;
        agents.make_way_for(&new.agents, characters, context)?;
        self.save(&mut bytes);
        let swap = |world: &mut Self, kind| {
            let kinds = world.kinds.settled_mut();
            let old = std::mem::replace(&mut kinds.all[id.index()], kind);
            kinds.relink(drop);
            world.trees = Default::default();
            (old, world.load(&bytes))
        };
        let (old, report) = swap(self, new);
        let report = report.inspect_err(|_| _ = swap(self, old))?;
        let is_node = |it: &Adjustment| it.what == "node";
        let others = report.adjustments().iter().filter(|it| !is_node(it)).cloned();
        self.set_load_report(others.chain(foreseen.into_iter().filter(is_node)).collect());
        Ok(self.report.clone())
    }

    /// Whether kinds of these names could all be added or replaced.
    #[cfg(feature = "project")]
    pub(crate) fn check_room_for<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<(), WorldError> {
        let free = 256 - self.kinds.iter().filter(|kind| !kind.is_removed()).count();
        let extra = names.filter(|name| self.find_kind(name).is_none()).nth(free);
        extra.map_or(Ok(()), |name| {
            Err(WorldError::BadKind { name: name.to_owned(), cause: "there are 256 already" })
        })
    }

    /// As [`World::set_level`], but the new level gets the obstacles and links that were added to the old one. Those that a scenario
    /// declares are part of its level, and go with it.
    ///
    /// # Errors
    /// A kind was spawned in but not through the world. The world is then as it was.
    pub fn replace_level(&mut self, level: Level) -> Result<LoadReport, WorldError> {
        self.check_rows()?;
        let mut bytes = Vec::new();
        self.save(&mut bytes);
        self.set_level(Some(level));
        Ok(self.load(&bytes)?)
    }
}
