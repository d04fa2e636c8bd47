//! The numbers that fields hold.

/// A number that a field can hold: `u8`, `u16`, `u32`, `u64`, `f32` or `f64`.
pub trait Element: sealed::Bytes + Copy + Default + 'static {}

pub(super) mod sealed {
    pub trait Bytes {
        const TAG: u8;
        const SIZE: usize;

        /// Little-endian. All NaNs become one, since CPUs make different ones.
        fn write(self, bytes: &mut [u8]);
        fn read(bytes: &[u8]) -> Self;
    }
}

macro_rules! element {
    ($($type:ident = $tag:literal, $value:ident => $stored:expr;)+) => {
        $(
            impl Element for $type {}

            impl sealed::Bytes for $type {
                const TAG: u8 = $tag;
                const SIZE: usize = size_of::<$type>();

                #[inline(always)]
                fn write(self, bytes: &mut [u8]) {
                    let $value = self;
                    bytes.copy_from_slice(&$stored.to_le_bytes());
                }

                #[inline(always)]
                fn read(bytes: &[u8]) -> Self {
                    Self::from_le_bytes(bytes.try_into().expect("one element's bytes"))
                }
            }
        )+

        /// The bytes of one element, if the tag is an element's.
        pub(super) fn size_of_tag(tag: u8) -> Option<usize> {
            match tag {
                $($tag => Some(size_of::<$type>()),)+
                _ => None,
            }
        }

        /// Elements as a list for people.
        pub(super) fn describe(tag: u8, bytes: &[u8]) -> String {
            match tag {
                $($tag => {
                    let values = bytes.chunks_exact(size_of::<$type>()).map(<$type as sealed::Bytes>::read);
                    values.map(|value| format!("{value:?}")).collect::<Vec<_>>().join(", ")
                })+
                _ => String::new(),
            }
        }
    };
}

element! {
    u8 = 1, value => value;
    u16 = 2, value => value;
    u32 = 3, value => value;
    u64 = 4, value => value;
    f32 = 5, value => if value.is_nan() { 0x7FC0_0000 } else { value.to_bits() };
    f64 = 6, value => if value.is_nan() { 0x7FF8 << 48 } else { value.to_bits() };
}
