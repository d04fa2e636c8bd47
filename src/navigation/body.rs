//! How a mover is built.

use super::NavError;
use super::error::{check_positive, check_size};

/// A mover's size and strength. The default is a person in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub(super) radius: f32,
    pub(super) mass: f32,
    pub(super) speed: f32,
    pub(super) acceleration: f32,
    pub(super) turn_rate: f32,
    pub(super) is_solid: bool,
    pub(super) holds_ground: bool,
}

impl Default for Body {
    fn default() -> Self {
        Self::PERSON
    }
}

impl Body {
    pub(super) const PERSON: Self = Self {
        radius: 0.4,
        mass: 80.0,
        speed: 1.4,
        acceleration: 10.0,
        turn_rate: 10.0,
        is_solid: true,
        holds_ground: false,
    };

    /// That of its disc, seen from above. The default is 0.4. The root's scale does not change it.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Of two who touch, the lighter gives more way. The default is 80.
    #[must_use]
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// How fast it goes unless an order says otherwise, and how fast it can be pushed. The default is 1.4.
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// How much its velocity can change in a second. The default is 10.
    #[must_use]
    pub fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// In radians a second; the default is 10. It goes slowly until it faces its way. With 0 its root is never
    /// turned, and it goes in any direction.
    #[must_use]
    pub fn with_turn_rate(self, turn_rate: f32) -> Self {
        Self { turn_rate, ..self }
    }

    /// Whether it avoids and pushes others, and they it. One that does not, such as a corpse, is still stopped by
    /// walls, and costs far less. The default is true.
    #[must_use]
    pub fn with_solid(self, is_solid: bool) -> Self {
        Self { is_solid, ..self }
    }

    /// Whether it is never pushed, and never steps aside. The default is false.
    #[must_use]
    pub fn with_holding_ground(self, holds_ground: bool) -> Self {
        Self { holds_ground, ..self }
    }

    /// See [`Body::with_radius`].
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// See [`Body::with_mass`].
    pub fn mass(&self) -> f32 {
        self.mass
    }

    /// See [`Body::with_speed`].
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// See [`Body::with_acceleration`].
    pub fn acceleration(&self) -> f32 {
        self.acceleration
    }

    /// See [`Body::with_turn_rate`].
    pub fn turn_rate(&self) -> f32 {
        self.turn_rate
    }

    /// See [`Body::with_solid`].
    pub fn is_solid(&self) -> bool {
        self.is_solid
    }

    /// See [`Body::with_holding_ground`].
    pub fn holds_ground(&self) -> bool {
        self.holds_ground
    }

    pub(crate) fn check(&self) -> Result<(), NavError> {
        check_positive("radius", self.radius)?;
        check_positive("mass", self.mass)?;
        check_size("speed", self.speed)?;
        check_positive("acceleration", self.acceleration)?;
        check_size("turn rate", self.turn_rate)
    }
}

/// The bits of a body's numbers and flags, as a snapshot has them.
pub(crate) type BodyWords = [u32; 7];

impl Body {
    pub(crate) fn words(self) -> BodyWords {
        let Self { radius, mass, speed, acceleration, turn_rate, is_solid, holds_ground } = self;
        let [a, b, c, d, e] = [radius, mass, speed, acceleration, turn_rate].map(f32::to_bits);
        [a, b, c, d, e, is_solid.into(), holds_ground.into()]
    }

    /// Takes from `new` each value that it had from `old`, and keeps those that it was given for itself.
    pub(crate) fn patched(self, old: BodyWords, new: Self) -> Self {
        let (own, new) = (self.words(), new.words());
        let [numbers @ .., is_solid, holds_ground]: BodyWords =
            std::array::from_fn(|at| if own[at] == old[at] { new[at] } else { own[at] });
        let [radius, mass, speed, acceleration, turn_rate] = numbers.map(f32::from_bits);
        let (is_solid, holds_ground) = (is_solid != 0, holds_ground != 0);
        Self { radius, mass, speed, acceleration, turn_rate, is_solid, holds_ground }
    }
}
