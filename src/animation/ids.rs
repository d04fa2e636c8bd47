//! The numbers by which a crowd knows what has been added to it.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u16);

        impl $name {
            /// The id of the one that came after `index` others.
            #[inline]
            pub const fn from_index(index: usize) -> Self {
                Self(if index < MAX_IDS { index as u16 } else { u16::MAX })
            }

            /// How many came before this one.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// The most of each kind. It is itself an index that names nothing.
pub(super) const MAX_IDS: usize = u16::MAX as usize;

id! {
    /// Names a clip or a blend space within one [`Crowd`](super::Crowd).
    ClipId
}
id! {
    /// Names a layer within one [`Crowd`](super::Crowd).
    LayerId
}
id! {
    /// Names a parameter of blend spaces within one [`Crowd`](super::Crowd).
    ParameterId
}
id! {
    /// Names a kind of event, such as a footstep, within one [`Crowd`](super::Crowd).
    EventId
}
id! {
    /// Names an IK chain within one [`Crowd`](super::Crowd).
    IkId
}
id! {
    /// Names a socket within one [`Crowd`](super::Crowd).
    SocketId
}
id! {
    /// Names a hit box within one [`Crowd`](super::Crowd).
    HitBoxId
}
id! {
    /// Names the joints that a level of detail keeps, within one [`Crowd`](super::Crowd).
    JointSetId
}

impl LayerId {
    /// The layer that every crowd has. It moves all joints, and lies below the others.
    pub const BASE: Self = Self(0);
}

impl JointSetId {
    /// The whole skeleton.
    pub const ALL: Self = Self(0);
}
