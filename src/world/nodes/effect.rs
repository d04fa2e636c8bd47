//! Nodes that act on other characters, and on the level.

use super::settings::Settings;
use crate::Handle;
use crate::behavior::{Block, Deed, Expression, Input, Outcome};
use crate::blackboard::{Text, Value};
use crate::math::Vec3;

#[derive(Clone, Debug)]
pub(super) struct Act {
    /// With none it is the agent itself.
    character: Option<Input<Handle>>,
    what: What,
}

#[derive(Clone, Debug)]
enum What {
    Add(Text, Expression<f64>),
    SetNumber(Text, Expression<f64>),
    SetVector(Text, Expression<Vec3>),
    SetHandle(Text, Input<Handle>),
    Despawn,
    Obstruct(Expression<Vec3>),
}

impl Act {
    pub fn add_to(settings: &mut Settings<'_, '_, '_>) -> Self {
        let what = What::Add(variable(settings), settings.ports.expression("value"));
        Self::new(settings, what)
    }

    pub fn set_on(settings: &mut Settings<'_, '_, '_>) -> Self {
        let (name, given) =
            (variable(settings), ["value", "vector", "handle"].map(|port| settings.has(port)));
        let ports = &mut *settings.ports;
        if given.into_iter().filter(|&it| it).count() != 1 {
            ports.refuse("give one of `value`, `vector` and `handle`");
        }
        let (number, vector) =
            (ports.expression_or("value", 0.0), ports.expression_or("vector", Vec3::zero()));
        let handle = given[2].then(|| ports.required("handle"));
        ports.text("handle");
        let what = match handle {
            Some(handle) => What::SetHandle(name, handle),
            None if given[1] => What::SetVector(name, vector),
            None => What::SetNumber(name, number),
        };
        Self::new(settings, what)
    }

    pub fn despawn(settings: &mut Settings<'_, '_, '_>) -> Self {
        Self::new(settings, What::Despawn)
    }

    pub fn obstruct(settings: &mut Settings<'_, '_, '_>) -> Self {
        Self {
            character: None,
            what: What::Obstruct(settings.ports.expression_or("size", Vec3::zero())),
        }
    }

    fn new(settings: &mut Settings<'_, '_, '_>, what: What) -> Self {
        let character = settings.has("character").then(|| settings.ports.required("character"));
        settings.ports.text("character");
        Self { character, what }
    }

    pub fn tick<X>(&self, block: &mut Block<'_, X>) -> Outcome {
        let (numbers, vectors) = match &self.what {
            What::Add(_, number) | What::SetNumber(_, number) => {
                (Some(block.evaluate(number)), None)
            }
            What::SetVector(_, vector) | What::Obstruct(vector) => {
                (None, Some(block.evaluate(vector)))
            }
            What::SetHandle(..) | What::Despawn => (None, None),
        };
        let deed = |block: &Block<'_, X>, agent: usize| {
            let whom =
                self.character.map_or(Some(block.handle(agent)), |it| block.try_get(&it, agent));
            let whom = whom.filter(|&it| it != Handle::NONE)?;
            let (number, vector) =
                (|| numbers.as_ref()?.get(agent), || vectors.as_ref()?.get(agent));
            let set =
                |name: &Text, value: Value| Deed::Set { on: whom, variable: name.clone(), value };
            Some(match &self.what {
                What::Add(name, _) => {
                    Deed::Add { to: whom, variable: name.clone(), amount: number()? }
                }
                What::SetNumber(name, _) => set(name, number()?.into()),
                What::SetVector(name, _) => set(name, vector()?.into()),
                What::SetHandle(name, handle) => set(name, block.try_get(handle, agent)?.into()),
                What::Despawn => Deed::Despawn(whom),
                What::Obstruct(_) => Deed::Obstruct(vector()? * 0.5),
            })
        };
        block
            .each(|block, agent| deed(block, agent).map(|deed| block.affect(agent, deed)).is_some())
    }
}

fn variable(settings: &mut Settings<'_, '_, '_>) -> Text {
    let name = settings
        .ports
        .text("variable")
        .map(str::trim)
        .filter(|it| !it.is_empty() && !it.contains('{'));
    name.and_then(|name| Text::new(name).ok()).unwrap_or_else(|| {
        settings.ports.refuse("port `variable` takes a name, with no braces");
        Text::default()
    })
}
