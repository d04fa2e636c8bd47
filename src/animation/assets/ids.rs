//! The ids of what has been added to a crowd.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// The most of each sort. It is itself an index that names nothing.
pub(crate) const MAX_IDS: usize = u16::MAX as usize;

/// A slot, and a hash of the name that was in it. With a hash of 0 it names the slot alone.
pub(crate) trait Id: Copy {
    fn new(slot: usize, name_hash: u32) -> Self;
    fn slot(self) -> usize;
    fn name_hash(self) -> u32;
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// In another crowd it means the one of the same name, and is refused if there is none. Ids
        /// of one name are equal.
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $name {
            slot: u16,
            /// In halves, so that an id takes six bytes.
            name_hash: [u16; 2],
        }

        impl $name {
            /// The id of whichever came after `index` others, in any crowd.
            #[inline]
            pub const fn from_index(index: usize) -> Self {
                let slot = if index < MAX_IDS { index as u16 } else { u16::MAX };
                Self { slot, name_hash: [0; 2] }
            }

            /// How many came before this one, in the crowd that gave it.
            #[inline]
            pub const fn index(self) -> usize {
                self.slot as usize
            }
        }

        impl Id for $name {
            #[inline(always)]
            fn new(slot: usize, name_hash: u32) -> Self {
                Self { name_hash: [name_hash as u16, (name_hash >> 16) as u16], ..Self::from_index(slot) }
            }

            #[inline(always)]
            fn slot(self) -> usize {
                self.index()
            }

            #[inline(always)]
            fn name_hash(self) -> u32 {
                u32::from(self.name_hash[0]) | u32::from(self.name_hash[1]) << 16
            }
        }

        impl Ord for $name {
            #[inline(always)]
            fn cmp(&self, other: &Self) -> Ordering {
                compare(*self, *other)
            }
        }

        impl PartialOrd for $name {
            #[inline(always)]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $name {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $name {}

        /// Ids are equal by name or by index, so all hash alike. A `BTreeMap` suits many of them.
        impl Hash for $name {
            fn hash<H: Hasher>(&self, _: &mut H) {}
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.slot).finish()
            }
        }
    };
}

#[inline(always)]
fn compare<I: Id>(a: I, b: I) -> Ordering {
    match (a.name_hash(), b.name_hash()) {
        (0, _) | (_, 0) => a.slot().cmp(&b.slot()),
        (a, b) => a.cmp(&b),
    }
}

id! {
    /// Names a clip or a blend space of a [`Crowd`](crate::animation::Crowd).
    ClipId
}
id! {
    /// Names a layer of a [`Crowd`](crate::animation::Crowd).
    LayerId
}
id! {
    /// Names a parameter of the blend spaces of a [`Crowd`](crate::animation::Crowd).
    ParameterId
}
id! {
    /// Names an event, such as a footstep, in the clips of a [`Crowd`](crate::animation::Crowd).
    EventId
}
id! {
    /// Names an IK chain of a [`Crowd`](crate::animation::Crowd).
    IkId
}
id! {
    /// Names a socket of a [`Crowd`](crate::animation::Crowd).
    SocketId
}
id! {
    /// Names a rigid [`Part`](super::Part) of a [`Crowd`](crate::animation::Crowd)'s skeleton.
    PartId
}
id! {
    /// Names a hit box of a [`Crowd`](crate::animation::Crowd). Its joint and shape are its name.
    HitBoxId
}
id! {
    /// Names the joints that a level of detail keeps. Those joints' names are its name.
    JointSetId
}

impl LayerId {
    /// The layer that every crowd has. It moves all joints, and lies below the others.
    pub const BASE: Self = Self::from_index(0);
}

impl JointSetId {
    /// The whole skeleton.
    pub const ALL: Self = Self::from_index(0);
}
