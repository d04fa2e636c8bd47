//! What the oracle's operators and functions do to values, after `docs/expressions.md`.

use std::cmp::Ordering;

use phalanx::Handle;
use phalanx::blackboard::{Type, Value};
use phalanx::expr::FaultKind;
use phalanx::expr::syntax::BinaryOp;

pub type Outcome<T = Val> = Result<T, FaultKind>;

/// A value inside an expression, where a vector's components are doubles.
#[derive(Clone, Debug)]
pub enum Val {
    Bool(bool),
    Integer(i64),
    Real(f64),
    Text(String),
    Vector(Vec<f64>),
    Handle(Handle),
}

impl Val {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Integer(integer) => Self::Integer(*integer),
            Value::Real(real) => Self::Real(*real),
            Value::Text(text) => Self::Text(text.to_string()),
            Value::Handle(handle) => Self::Handle(*handle),
            vector => Self::Vector(vector.components().iter().map(|&c| f64::from(c)).collect()),
        }
    }

    /// What a variable of type `ty` holds once this is stored in it.
    pub fn stored_as(&self, ty: Type) -> Outcome<Value> {
        let within = |low: i64, high: i64| match self.number()?.whole()? {
            whole if (low..=high).contains(&whole) => Ok(Value::Integer(whole)),
            _ => Err(FaultKind::DoesNotFit),
        };
        let c = |index: usize| self.components()[index] as f32;
        Ok(match (ty, self) {
            (Type::Bool, _) => Value::Bool(self.number()?.is_true()),
            (Type::I8, _) => within(-128, 127)?,
            (Type::I16, _) => within(-32_768, 32_767)?,
            (Type::I32, _) => within(-(1 << 31), (1 << 31) - 1)?,
            (Type::I64, _) => within(i64::MIN, i64::MAX)?,
            (Type::U8, _) => within(0, 255)?,
            (Type::U16, _) => within(0, 65_535)?,
            (Type::U32, _) => within(0, (1 << 32) - 1)?,
            (Type::U64, _) => within(0, i64::MAX)?,
            (Type::F32, _) => Value::Real(f64::from(self.number()?.real() as f32)),
            (Type::F64, _) => Value::Real(self.number()?.real()),
            (Type::Vec2, _) => Value::Vec2([0, 1].map(c).into()),
            (Type::Vec3, _) => Value::Vec3([0, 1, 2].map(c).into()),
            (Type::Vec4, _) => Value::Vec4([0, 1, 2, 3].map(c).into()),
            (Type::Quat, _) => Value::Quat([0, 1, 2, 3].map(c).into()),
            (Type::Text, Self::Text(text)) => {
                Value::Text(phalanx::blackboard::Text::new(text).unwrap())
            }
            (Type::Handle, Self::Handle(handle)) => Value::Handle(*handle),
            _ => panic!("{self:?} is no {ty}"),
        })
    }

    pub fn real(&self) -> f64 {
        match *self {
            Self::Bool(flag) => f64::from(flag),
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
            _ => panic!("{self:?} is no number"),
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Handle(handle) => *handle != Handle::NONE,
            number => number.real() != 0.0,
        }
    }

    pub fn whole(&self) -> Outcome<i64> {
        let (real, limit) = (self.real(), -(i64::MIN as f64));
        match *self {
            Self::Integer(integer) => Ok(integer),
            _ if real.fract() == 0.0 && (-limit..limit).contains(&real) => Ok(real as i64),
            _ => Err(FaultKind::DoesNotFit),
        }
    }

    pub fn components(&self) -> &[f64] {
        let Self::Vector(components) = self else { panic!("{self:?} is no vector") };
        components
    }

    /// A number as it is, or a string read as one.
    pub fn number(&self) -> Outcome {
        let Self::Text(text) = self else { return Ok(self.clone()) };
        let invisible = ['\u{FEFF}', '\u{200B}', '\u{200E}', '\u{200F}'];
        let text = text.trim_matches(|c: char| c.is_whitespace() || invisible.contains(&c));
        let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
        let hex = digits.strip_prefix("0x").or(digits.strip_prefix("0X"));
        let number = match (text.parse::<bool>(), hex) {
            (Ok(flag), _) => Some(Self::Real(f64::from(flag))),
            (_, Some(hex)) if hex.starts_with(['+', '-']) => None,
            (_, Some(hex)) => {
                i64::from_str_radix(&[sign, hex].concat(), 16).ok().map(Self::Integer)
            }
            _ => {
                let real = text.parse().ok().filter(|real: &f64| real.is_finite());
                text.parse().ok().map(Self::Integer).or(real.map(Self::Real))
            }
        };
        number.ok_or(FaultKind::NotANumber)
    }

    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(integer) => integer.to_string(),
            number => format!("{:.6}", number.real()),
        }
    }
}

/// Applies `f` to numbers, or to each component, with a number standing for all of them.
pub fn each(a: &Val, b: &Val, f: impl Fn(f64, f64) -> f64) -> Val {
    Val::Vector(match (a, b) {
        (Val::Vector(a), Val::Vector(b)) => a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect(),
        (Val::Vector(a), _) => a.iter().map(|&a| f(a, b.real())).collect(),
        (_, Val::Vector(b)) => b.iter().map(|&b| f(a.real(), b)).collect(),
        _ => return Val::Real(f(a.real(), b.real())),
    })
}

/// Any operator but logic and comparisons.
pub fn arithmetic(a: &Val, op: BinaryOp, b: &Val) -> Outcome {
    Ok(match (op.symbol(), a) {
        ("..", _) | ("+", Val::Text(_)) => match a.text() + &b.text() {
            joined if joined.len() > 4096 => return Err(FaultKind::TextTooLong),
            joined => Val::Text(joined),
        },
        ("+", _) => each(a, b, |a, b| a + b),
        ("-", _) => each(a, b, |a, b| a - b),
        ("*", _) => each(a, b, |a, b| a * b),
        ("/", _) if b.real() == 0.0 => return Err(FaultKind::DivisionByZero),
        ("/", _) => each(a, b, |a, b| a / b),
        ("&", _) => Val::Real((a.whole()? & b.whole()?) as f64),
        ("|", _) => Val::Real((a.whole()? | b.whole()?) as f64),
        ("^", _) => Val::Real((a.whole()? ^ b.whole()?) as f64),
        _ => panic!("{op:?} is no arithmetic"),
    })
}

pub fn compare(a: &Val, op: BinaryOp, b: &Val) -> Outcome<bool> {
    let near = |a: &f64, b: &f64| a == b || (a - b).abs() <= 1.0 / 8_388_608.0;
    let (equal, order) = match (a, b) {
        (Val::Text(a), Val::Text(b)) => (a == b, a.partial_cmp(b)),
        (Val::Text(_), _) | (_, Val::Text(_)) => {
            return compare(&Val::Real(a.number()?.real()), op, &b.number()?);
        }
        (Val::Integer(a), Val::Integer(b)) => (a == b, a.partial_cmp(b)),
        (Val::Handle(a), Val::Handle(b)) => (a == b, None),
        (Val::Vector(a), Val::Vector(b)) => (a.iter().zip(b).all(|(a, b)| near(a, b)), None),
        _ => (near(&a.real(), &b.real()), a.real().partial_cmp(&b.real())),
    };
    Ok(match op.symbol() {
        "==" => equal,
        "!=" => !equal,
        "<" => order.is_some_and(Ordering::is_lt),
        "<=" => order.is_some_and(Ordering::is_le),
        ">" => order.is_some_and(Ordering::is_gt),
        _ => order.is_some_and(Ordering::is_ge),
    })
}

pub fn lerp(a: &Val, b: &Val, t: f64) -> Val {
    each(a, b, |a, b| a + (b - a) * t)
}

/// Any function but `random`.
pub fn call(function: &str, arguments: &[Val]) -> Val {
    let min = |best: f64, later: f64| if later < best { later } else { best };
    let max = |best: f64, later: f64| if later > best { later } else { best };
    let dot = |a: &Val, b: &Val| {
        each(a, b, |a, b| a * b).components().iter().copied().reduce(|sum, c| sum + c).unwrap()
    };
    let length = |v: &Val| dot(v, v).sqrt();
    let reals = arguments.iter().map(Val::real);
    Val::Real(match (function, arguments) {
        ("min", _) => reals.reduce(min).unwrap(),
        ("max", _) => reals.reduce(max).unwrap(),
        ("clamp", [x, low, high]) => min(max(x.real(), low.real()), high.real()),
        ("abs", [x]) => x.real().abs(),
        ("sqrt", [x]) => x.real().sqrt(),
        ("floor", [x]) => x.real().floor(),
        ("ceil", [x]) => x.real().ceil(),
        ("round", [x]) => x.real().round(),
        ("sin", [x]) => libm::sin(x.real()),
        ("cos", [x]) => libm::cos(x.real()),
        ("pow", [x, y]) => libm::pow(x.real(), y.real()),
        ("atan2", [y, x]) => libm::atan2(y.real(), x.real()),
        ("length", [v]) => length(v),
        ("distance", [a, b]) => length(&each(a, b, |a, b| a - b)),
        ("dot", [a, b]) => dot(a, b),
        ("lerp", [a, b, t]) => return lerp(a, b, t.real()),
        ("normalize", [v]) => {
            return each(v, v, |part, _| part / max(length(v), f64::MIN_POSITIVE));
        }
        ("vec2" | "vec3", _) => return Val::Vector(reals.collect()),
        _ => panic!("there is no `{function}`"),
    })
}
