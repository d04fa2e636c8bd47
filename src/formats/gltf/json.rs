//! JSON values as glTF's writers spell them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

use crate::animation::Skeleton;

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
