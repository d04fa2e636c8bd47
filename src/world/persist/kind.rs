//! One kind in a snapshot.

use crate::animation::SavedCrowd;
use crate::behavior::{LooseEnds, SavedAgents};
use crate::navigation::Route;
use crate::navigation::persist::{read_routes, save_routes};
use crate::simd::StandardFloats;
use crate::snapshot::{
    Adjustment, Fit, Outcome, Persist, Section, Snapshot, SnapshotError, Writer,
};
use crate::world::Kind;

pub(super) struct SavedKind<'a> {
    crowd: SavedCrowd<'a>,
    agents: SavedAgents<'a>,
    routes: Vec<Route>,
    has_other_states: bool,
}

impl<N> Kind<N> {
    pub(super) fn save(&self, number: u8, out: &mut Writer<'_>) {
        self.rows().save(out);
        out.unhashed().value("number", number);
        out.unhashed().column("perception", [self.perception()]);
        out.unhashed().texts("sockets", self.crowd.socket_names().iter().map(String::as_str));
        self.controller
            .iter()
            .for_each(|it| out.unhashed().value("states", it.def().fingerprint()));
        out.section("agents", |out| self.agents.save(out));
        out.section("crowd", |out| self.crowd.save(out));
        save_routes(out, self.rows(), self.crowd.movers(), &self.routes);
    }

    pub(super) fn read<'a>(
        &self,
        from: Section<'a>,
        fit: &mut Fit,
    ) -> Result<SavedKind<'a>, SnapshotError> {
        if from.column("perception", 1)?.get(0).map(f32::to_bits)
            != self.perception().map(f32::to_bits)
        {
            let refusal = || from.other_assets("the kind perceives, or is noticed, in another way");
            fit.allow(("option", "perception"), Outcome::Kept, refusal)?;
        }
        let states = from.find_field("states").map(|_| from.value::<u64>("states")).transpose()?;
        let has_other_states =
            states.is_some() && states != self.controller.as_ref().map(|it| it.def().fingerprint());
        if has_other_states {
            fit.allow(("option", "states"), Outcome::Kept, || {
                from.other_assets("the kind's state machines have other states")
            })?;
        }
        let (crowd, agents) = (from.section("crowd")?, from.section("agents")?);
        let own = self.rows().restored(from, fit.saved_family)?;
        let saved = SavedKind {
            has_other_states,
            routes: read_routes(from, &own)?,
            crowd: self.crowd.read(crowd, fit)?,
            agents: self.agents.read(agents, fit)?,
        };
        if own != saved.crowd.rows || own != saved.agents.board.rows {
            return Err(from.malformed("its crowd and its agents have different handles"));
        }
        Ok(saved)
    }

    /// What a load would adjust in the present state of `old`, which this kind is to replace. `bytes` is scratch.
    pub(in crate::world) fn adjustments_from(
        &self,
        old: &Self,
        number: u8,
        bytes: &mut Vec<u8>,
    ) -> Result<Vec<Adjustment>, SnapshotError> {
        let _floats = StandardFloats::enter();
        let mut fit = Fit { kind: self.name.clone(), ..Fit::by_name() };
        self.read(Snapshot::write(bytes, |out| old.save(number, out)).root(), &mut fit)?;
        Ok(fit.adjustments)
    }

    pub(super) fn apply(
        &mut self,
        saved: SavedKind<'_>,
    ) -> Result<Option<LooseEnds>, SnapshotError> {
        self.crowd.apply(saved.crowd);
        self.routes = saved.routes;
        let loose_ends = self.agents.apply(saved.agents)?;
        self.agents.blackboard_mut().rows = self.crowd.rows.clone();
        if let Some(controller) = self.controller.as_ref().filter(|_| saved.has_other_states) {
            controller.refresh(&mut self.crowd, self.agents.blackboard_mut());
        }
        Ok(loose_ends)
    }

    pub(super) fn restore_blank(&mut self) {
        self.crowd.restore_blank();
        self.routes.clear();
        self.agents.restore_blank();
        self.agents.blackboard_mut().rows = self.crowd.rows.clone();
    }

    /// Whether it is noticed, then its range, field of view, eye height and interval, or zeros.
    fn perception(&self) -> [f32; 5] {
        let noticed = f32::from(u8::from(self.noticed));
        self.senses.map_or([noticed, 0.0, 0.0, 0.0, 0.0], |senses| {
            let def = senses.def;
            [noticed, def.range, def.field_of_view, def.eye_height, def.interval as f32]
        })
    }
}
