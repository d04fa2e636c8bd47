//! State machines as they are described, with names for all that they use.

use crate::StateHasher;
use crate::animation::Wrap;

/// A kind's state machines, and the expressions that set its blend spaces' parameters.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ControllerDef {
    /// At most one for each layer.
    pub machines: Vec<MachineDef>,
    /// Each is the name of a parameter, and an expression that sets it in every step.
    pub parameters: Vec<(String, String)>,
}

impl ControllerDef {
    /// The same with a machine.
    #[must_use]
    pub fn with_machine(mut self, machine: MachineDef) -> Self {
        self.machines.push(machine);
        self
    }

    /// The same with a parameter that follows an expression.
    #[must_use]
    pub fn with_parameter(mut self, parameter: &str, expression: &str) -> Self {
        self.parameters.push((parameter.to_owned(), expression.to_owned()));
        self
    }

    /// The machine of the layer with this name.
    pub fn machine(&self, layer: &str) -> Option<&MachineDef> {
        self.machines.iter().find(|machine| machine.layer == layer)
    }

    /// Of what its states play. The transitions are left out, since no saved state depends on them.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = StateHasher::new();
        for MachineDef { layer, states, .. } in &self.machines {
            for StateDef { name, clips, wrap, speed } in states {
                hasher.integer(clips.len() as u64).integer(*wrap as u64).floats(&[*speed]);
                for text in [layer, name].into_iter().chain(clips) {
                    hasher.integer(text.len() as u64).bytes(text.as_bytes());
                }
            }
        }
        hasher.finish()
    }
}

/// The states of one layer. A character starts in the first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MachineDef {
    /// The layer's name. The lowest is `base`.
    pub layer: String,
    /// From 1 to [`MachineDef::MAX_STATES`].
    pub states: Vec<StateDef>,
    /// Of those with one priority, the earlier wins.
    pub transitions: Vec<TransitionDef>,
}

impl MachineDef {
    /// The most states.
    pub const MAX_STATES: usize = 1024;

    /// One with no transitions yet.
    pub fn new(layer: impl Into<String>, states: impl IntoIterator<Item = StateDef>) -> Self {
        Self { layer: layer.into(), states: states.into_iter().collect(), transitions: Vec::new() }
    }

    /// The same with a transition.
    #[must_use]
    pub fn with(mut self, transition: TransitionDef) -> Self {
        self.transitions.push(transition);
        self
    }
}

/// What a layer plays for a while.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StateDef {
    /// No other of its machine has it.
    pub name: String,
    /// Clips or blend spaces, of which each entry picks one at random. With none, the layer fades out.
    pub clips: Vec<String>,
    /// What happens at the clip's end.
    pub wrap: Wrap,
    /// Its rate. With a negative one it starts at its end.
    pub speed: f32,
}

impl StateDef {
    /// One that plays nothing, so that the layers below show.
    pub fn empty(name: impl Into<String>) -> Self {
        Self { name: name.into(), clips: Vec::new(), wrap: Wrap::Loop, speed: 1.0 }
    }

    /// One that plays a clip or a blend space over and over.
    pub fn looping(name: impl Into<String>, clip: &str) -> Self {
        Self::empty(name).or(clip)
    }

    /// One that plays it once, and holds its end.
    pub fn once(name: impl Into<String>, clip: &str) -> Self {
        Self { wrap: Wrap::Clamp, ..Self::looping(name, clip) }
    }

    /// The same with another to pick from.
    #[must_use]
    pub fn or(mut self, clip: &str) -> Self {
        self.clips.push(clip.to_owned());
        self
    }

    /// The same at another rate.
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

/// A way into a state. It is taken once all that it asks for holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TransitionDef {
    /// The states that it leaves. With none it leaves any, but its own target only by a trigger.
    pub from: Vec<String>,
    /// The state that it enters.
    pub to: String,
    /// An expression over the character's variables and the parameters of its blend spaces.
    pub condition: Option<String>,
    /// A `bool` variable that must be true, and is made false when it is taken.
    pub trigger: Option<String>,
    /// The point of its clip, from 0 to 1, that the state must have reached.
    pub exit_time: Option<f32>,
    /// In seconds. The default is 0.2.
    pub fade: f32,
    /// The higher wins. The default is 0.
    pub priority: i32,
    /// Whether it may be taken while the layer is still fading.
    pub interrupts: bool,
    /// Whether the new clip starts as far through as the old one is.
    pub keeps_phase: bool,
}

impl TransitionDef {
    /// From one state to another.
    pub fn new(from: &str, to: &str) -> Self {
        Self { from: vec![from.to_owned()], ..Self::from_any(to) }
    }

    /// From any state.
    pub fn from_any(to: &str) -> Self {
        Self {
            from: Vec::new(),
            to: to.to_owned(),
            condition: None,
            trigger: None,
            exit_time: None,
            fade: 0.2,
            priority: 0,
            interrupts: false,
            keeps_phase: false,
        }
    }

    /// The same with a [condition](Self::condition).
    #[must_use]
    pub fn when(self, expression: &str) -> Self {
        Self { condition: Some(expression.to_owned()), ..self }
    }

    /// The same with a [trigger](Self::trigger).
    #[must_use]
    pub fn on(self, trigger: &str) -> Self {
        Self { trigger: Some(trigger.to_owned()), ..self }
    }

    /// The same with an [exit time](Self::exit_time).
    #[must_use]
    pub fn after(self, part: f32) -> Self {
        Self { exit_time: Some(part), ..self }
    }

    /// The same with another fade.
    #[must_use]
    pub fn with_fade(self, seconds: f32) -> Self {
        Self { fade: seconds, ..self }
    }

    /// The same with another priority.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// The same, and it [interrupts](Self::interrupts).
    #[must_use]
    pub fn interrupting(self) -> Self {
        Self { interrupts: true, ..self }
    }

    /// The same, and it [keeps the phase](Self::keeps_phase).
    #[must_use]
    pub fn keeping_phase(self) -> Self {
        Self { keeps_phase: true, ..self }
    }
}

/// A state's name as a number, which is the same in every machine and release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub(crate) u32);

impl StateId {
    /// That of a name.
    pub fn named(name: &str) -> Self {
        // As a float it is normal, so lanes can compare it.
        Self(xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32 & 0xbeff_ffff | 0x4000_0000)
    }
}
