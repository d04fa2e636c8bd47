//! Random scripts over the variables of `world.rs`.

use phalanx::blackboard::Type;
use phalanx::math::Random;

use super::typing::{is_number, widened};
use super::world::{TEXTS, VARIABLES, pick};

/// What a part of a script should give.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Number,
    Only(Type),
}

use Want::{Number, Only};

const TEXT: Want = Only(Type::Text);
const VECTORS: [Want; 4] = [Only(Type::Vec2), Only(Type::Vec3), Only(Type::Vec4), Only(Type::Quat)];
const LITERALS: &str = "0 0 1 1 2 2 3 30 0.5 0.1 1.0000001 1e-7 255 256 0x1F 16777217 2147483648 \
    9007199254740993 9223372036854775807 1e-320 1e39 1e308 -0 -1 -2.5 true false LIMIT NAN YES";

/// A script, in which each part has the wrong type with the chance `mistakes`.
pub fn script(seed: u64, mistakes: f32) -> String {
    let mut generator = Generator { random: Random::new(seed), mistakes, locals: Vec::new() };
    let count = generator.pick(&[1, 1, 1, 2, 3, 4]);
    (0..count).map(|_| generator.statement()).collect::<Vec<_>>().join("; ")
}

struct Generator {
    random: Random,
    mistakes: f32,
    /// The variables that the script has made so far.
    locals: Vec<(String, Want)>,
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        pick(&mut self.random, items)
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    fn any_type(&mut self) -> Want {
        self.pick(&[&[Number; 9][..], &VECTORS, &[TEXT, TEXT, Only(Type::Handle)]].concat())
    }

    fn statement(&mut self) -> String {
        let (want, depth) = (self.any_type(), 1 + self.random.below(4));
        match self.random.below(8) {
            0 => {
                let (name, value) = (format!("local{}", self.locals.len()), self.part(want, depth));
                self.locals.push((name.clone(), want));
                format!("{name} := {value}")
            }
            1 | 2 => self.assignment(want, depth),
            3 | 4 => self.condition(depth),
            _ => self.part(want, depth),
        }
    }

    fn part(&mut self, mut want: Want, depth: usize) -> String {
        if self.random.chance(self.mistakes) {
            want = self.any_type();
            if self.random.chance(0.2) {
                return self
                    .word("custom unknown abs() min(1) pos.w hp.x (LIMIT=1) (team_vec3.x=1)")
                    .into();
            }
        }
        if depth == 0 || self.random.chance(0.2) {
            return self.leaf(want);
        }
        let depth = depth - 1;
        let text = match (self.random.below(10), want) {
            (0, _) => {
                let condition = self.condition(depth);
                format!("{condition} ? {} : {}", self.part(want, depth), self.part(want, depth))
            }
            (1, _) => self.assignment(want, depth),
            (_, Number) => self.number(depth),
            (_, TEXT) => self.text(depth),
            _ if VECTORS.contains(&want) => self.vector(want, depth),
            _ => self.leaf(want),
        };
        format!("({text})")
    }

    fn variable(&mut self, want: Want) -> String {
        let fits = |ty| want == Only(ty) || want == Number && is_number(widened(ty));
        let given = VARIABLES.iter().filter(|(_, ty)| fits(*ty)).map(|(name, _)| *name);
        let made = self.locals.iter().filter(|(_, ty)| *ty == want).map(|(name, _)| name.as_str());
        // `f32` columns have the most paths, and a name met twice shows stale reads.
        let favourites =
            ["hp", "体力", "hp", "体力", "ammo"].repeat(2 * usize::from(want == Number));
        let names: Vec<&str> = given.chain(made.clone()).chain(made).chain(favourites).collect();
        pick(&mut self.random, &names).to_owned()
    }

    fn leaf(&mut self, want: Want) -> String {
        match (self.random.below(10), want) {
            (0..4, Number) => self.word(LITERALS).into(),
            (0..4, TEXT) => format!("'{}'", self.pick(&TEXTS)),
            (4, TEXT) => "IDLE".into(),
            (0, Only(Type::Vec3)) => "UP".into(),
            (0, Only(Type::Handle)) => "NONE".into(),
            (5, _) => format!("@{}", self.variable(want)),
            (6, _) if self.random.chance(0.5) => match self.variable(want) {
                local if local.starts_with("local") => local,
                name => format!("{}.{name}", self.word("target target all_handle maybe_handle")),
            },
            _ => self.variable(want),
        }
    }

    /// Two to four operands, with some of `operators` between them.
    fn chain(
        &mut self,
        operators: &'static str,
        mut operand: impl FnMut(&mut Self) -> String,
    ) -> String {
        let links = self.pick(&[1, 1, 1, 2, 3]);
        (0..links).fold(operand(self), |text, _| {
            format!("{text} {} {}", self.word(operators), operand(self))
        })
    }

    fn call(&mut self, functions: &'static str, arguments: &[Want], depth: usize) -> String {
        let arguments: Vec<_> = arguments.iter().map(|&want| self.part(want, depth)).collect();
        format!("{}({})", self.word(functions), arguments.join(", "))
    }

    fn condition(&mut self, depth: usize) -> String {
        let (below, exact) = (depth.saturating_sub(1), self.any_type());
        let text = match self.random.below(12) {
            0..3 if depth > 0 => self.chain("&& ||", |this| this.condition(below)),
            3 if depth > 0 => format!("!{}", self.condition(below)),
            4 => self.chain("== !=", |this| this.part(exact, below)),
            5 if self.random.chance(0.3) => self.call("alive", &[Only(Type::Handle)], below),
            5 => format!("{} && true", self.part(Only(Type::Handle), below)),
            6 => self.part(Number, below),
            _ => self.chain("== != < <= > >=", |this| {
                let want = if this.random.chance(0.15) { TEXT } else { Number };
                this.part(want, below)
            }),
        };
        format!("({text})")
    }

    fn number(&mut self, depth: usize) -> String {
        let vector = self.pick(&VECTORS);
        match self.random.below(16) {
            0..5 => self.chain("+ - * /", |this| this.part(Number, depth)),
            5 => self.chain("& | ^", |this| this.part(Number, depth)),
            6 | 7 => self.condition(depth + 1),
            8 => format!("{}{}", self.word("- - ~"), self.part(Number, depth)),
            9 => self.call("abs sqrt floor ceil round sin cos", &[Number], depth),
            10 => self.call("min max pow atan2 random", &[Number; 2], depth),
            11 => self.call("min max clamp lerp", &[Number; 3], depth),
            12 if self.random.chance(0.5) => self.call("random", &[], depth),
            12 => self.call("length", &[vector], depth),
            13 => self.call("distance dot", &[vector; 2], depth),
            14 => format!("({}).{}", self.part(vector, depth), self.word("x y")),
            _ => format!("({}).{}", self.part(Only(Type::Quat), depth), self.word("z w")),
        }
    }

    fn text(&mut self, depth: usize) -> String {
        match self.random.below(3) {
            0 => self.chain("+ ..", |this| this.part(TEXT, depth)),
            1 => format!("{} .. {}", self.part(TEXT, depth), self.part(Number, depth)),
            _ => format!("{} .. {}", self.part(Number, depth), self.part(TEXT, depth)),
        }
    }

    fn vector(&mut self, want: Want, depth: usize) -> String {
        match (self.random.below(7), want) {
            (0, Only(Type::Vec2)) => self.call("vec2", &[Number; 2], depth),
            (0, Only(Type::Vec3)) => self.call("vec3", &[Number; 3], depth),
            (1, _) => format!("-{}", self.part(want, depth)),
            (2, _) => format!("{} * {}", self.part(Number, depth), self.part(want, depth)),
            (3, _) => format!(
                "{} {} {}",
                self.part(want, depth),
                self.word("* /"),
                self.part(Number, depth)
            ),
            (4, _) if self.random.chance(0.4) => self.call("normalize", &[want], depth),
            (4, _) => self.call("lerp", &[want, want, Number], depth),
            _ => self.chain("+ -", |this| this.part(want, depth)),
        }
    }

    fn assignment(&mut self, want: Want, depth: usize) -> String {
        let target = match want {
            Number if self.random.chance(0.15) => {
                self.word("aim.y pos.x tint.w turn.z maybe_vec3.z").into()
            }
            _ => self.variable(want),
        };
        // A shared variable's assignment has the type of its right side, and a new one's right
        // side gives it its type.
        let converts = !["team", "all_", "local"].iter().any(|start| target.starts_with(start));
        let (operators, right) = match (self.random.below(6), want) {
            (0, Number) if converts => (":= =", TEXT),
            (_, Number) => (":= = = += -= *= /=", Number),
            (_, TEXT) => (":= = +=", TEXT),
            (0 | 1, _) if converts && VECTORS.contains(&want) => ("*= /=", Number),
            _ if VECTORS.contains(&want) => (":= = += -=", want),
            _ => (":= =", want),
        };
        format!("{target} {} {}", self.word(operators), self.part(right, depth))
    }
}
