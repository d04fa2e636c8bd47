//! JSON values as glTF's writers spell them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

use crate::animation::Skeleton;
use crate::formats::LoadError;
use crate::formats::budget::Budget;

/// How the message for a list past the limit starts.
pub(super) const TOO_MANY: &str = "there are more items than the limit";

/// A count, offset or index. The specification lets it be written as `3.0` or `3e0`.
#[derive(Clone, Copy, Default)]
pub(super) struct Natural(pub usize);

/// An index that may be absent, which some VRM writers spell as -1.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link(pub Option<usize>);

fn natural<E: Error>(number: f64) -> Result<usize, E> {
    let natural = number as usize;
    if natural as f64 == number {
        return Ok(natural);
    }
    Err(E::custom(format!("{number:?} is not a count or an index")))
}

impl<'de> Deserialize<'de> for Natural {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        natural(f64::deserialize(deserializer)?).map(Self)
    }
}

impl<'de> Deserialize<'de> for Link {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = Option::<f64>::deserialize(deserializer)?;
        number.filter(|&number| number != -1.0).map(natural).transpose().map(Self)
    }
}

/// Pays for what JSON may become, before it is parsed. Two bytes can be a struct, an entry of a map
/// or an item of a list, so each mark pays for about the largest that it can start.
pub(super) fn pay_for(json: &[u8], budget: &Budget) -> Result<(), LoadError> {
    let cost = |&byte: &u8| {
        let is = |mark| u32::from(byte == mark);
        256 * is(b'{') + 64 * (is(b'[') + is(b':')) + 16 * is(b',')
    };
    let mut costs = json.chunks(1 << 20).map(|chunk| chunk.iter().map(cost).sum::<u32>());
    costs.try_for_each(|bytes| budget.spend::<u8>(bytes as usize))
}

/// The character at a fault of syntax, if it is one that an editor may not show, such as a
/// no-break space.
pub(super) fn unseen_character(json: &str, error: &serde_json::Error) -> Option<char> {
    let line = json.split('\n').nth(error.line().checked_sub(1)?)?;
    let found = line.get(error.column().checked_sub(1)?..)?.chars().next()?;
    (error.is_syntax() && !found.is_ascii_graphic()).then_some(found)
}

/// Text, which some writers give as a number if it looks like one.
pub(super) fn string_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    struct Spelling;

    impl Visitor<'_> for Spelling {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<String, E> {
            Ok(text.to_owned())
        }

        fn visit_u64<E: Error>(self, number: u64) -> Result<String, E> {
            Ok(number.to_string())
        }

        fn visit_f64<E: Error>(self, number: f64) -> Result<String, E> {
            Ok(number.to_string())
        }
    }

    from.deserialize_any(Spelling)
}

/// `null` is the default.
pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// An array of limited length. `null` is an empty one.
pub(super) fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an array")
        }

        fn visit_unit<E: Error>(self) -> Result<Vec<T>, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(item) = items.next_element()? {
                if list.len() == Skeleton::MAX_JOINTS {
                    return Err(Error::custom(format!("{TOO_MANY} of {}", list.len())));
                }
                list.push(item);
            }
            list.shrink_to_fit();
            Ok(list)
        }
    }

    deserializer.deserialize_any(List(PhantomData))
}
