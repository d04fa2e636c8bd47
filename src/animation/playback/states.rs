//! All the state of a crowd's characters: the list of columns, and what is done to every one.

use super::columns::events::EventCounts;
use super::columns::goals::Goals;
use super::columns::layers::{BaseLayer, UpperLayers};
use super::columns::movers::{Movers, Ties};
use super::columns::overrides::{Override, Overrides};
use super::columns::parameters::Parameters;
use super::columns::parts::RemovedParts;
use super::columns::roots::Roots;
use super::columns::settled::Settled;
use super::columns::travel::Travels;
use super::columns::unnoticeable::Unnoticeable;
use super::columns::{Column, Reading, Saving};
use super::delta;
use super::strided::{Strided, StridedMut};
use crate::animation::assets::set::Assets;
use crate::rows::set_bits;
use crate::simd::prefetch;
use crate::snapshot::{Section, SnapshotError, Writer};

/// Declares the columns, and from them spawning, copying, interpolating, history, saving, hashing
/// and counting bytes.
macro_rules! columns {
    ($($name:ident: $column:ty,)+) => {
        /// A crowd's own has every column. A *copy*, for drawing or history, has only those that
        /// [shape the pose](Column::SHAPES_POSE).
        #[derive(Clone, Debug, Default)]
        pub(crate) struct States {
            rows: usize,
            $(pub $name: Strided<<$column as Column>::Cell>,)+
        }

        /// Some neighbouring rows of [`States`].
        #[derive(Debug)]
        pub(crate) struct StatesMut<'a> {
            $(pub $name: StridedMut<'a, <$column as Column>::Cell>,)+
        }

        /// A section of a snapshot that has been checked.
        pub(crate) struct SavedStates<'a> {
            reading: Reading<'a>,
            $($name: Option<<$column as Column>::Saved<'a>>,)+
        }

        impl States {
            /// Grows to at least `rows` rows, with as many cells as the assets need.
            pub fn fit(&mut self, assets: &Assets, rows: usize, whole: bool) {
                $(if whole || <$column>::SHAPES_POSE {
                    self.$name.widen(<$column>::width(assets), self.rows);
                })+
                self.grow(rows);
            }

            /// Makes a copy at least as long and as wide as `other`.
            pub fn fit_copy_of(&mut self, other: &Self) {
                $(if <$column>::SHAPES_POSE {
                    self.$name.widen(other.$name.width(), self.rows);
                })+
                self.grow(other.rows);
            }

            /// Whether a copy is at least as wide as `other`.
            pub fn is_as_wide_as(&self, other: &Self) -> bool {
                $((!<$column>::SHAPES_POSE || self.$name.width() >= other.$name.width()))&&+
            }

            fn grow(&mut self, rows: usize) {
                if rows > self.rows {
                    $(self.$name.resize(rows);)+
                    self.rows = rows;
                }
            }

            /// Gives a row its defaults, and adds it if it is missing.
            pub fn reset(&mut self, row: usize) {
                self.grow(row + 1);
                $(self.$name.reset(row);)+
            }

            /// Leaves exactly `rows` rows, all with their defaults, in the memory that it has.
            pub fn blank(&mut self, rows: usize) {
                $(self.$name.blank(rows);)+
                self.rows = rows;
            }

            #[inline(always)]
            pub fn view(&mut self) -> StatesMut<'_> {
                StatesMut { $($name: self.$name.view(),)+ }
            }

            /// Appends how some rows differ from those of a copy that is at least as wide.
            pub fn encode(&self, base: &Self, rows: &[u64], out: &mut Vec<u32>) {
                $(delta::encode(&self.$name, &base.$name, rows, out);)+
            }

            /// Makes some rows of this copy what they were when [`States::encode`] wrote `words`.
            pub fn decode(&mut self, base: &Self, rows: &[u64], words: &mut &[u32]) {
                self.fit_copy_of(base);
                $(delta::decode(&mut self.$name, &base.$name, rows, words);)+
            }

            /// Whether a row has the same pose in both, bit for bit.
            pub fn has_same_row(&self, other: &Self, row: usize, spare: &mut Vec<u32>) -> bool {
                $((!<$column>::SHAPES_POSE
                    || delta::are_same(self.$name.row(row), other.$name.row(row), spare)))&&+
            }

            /// The section has the handles of `saving` already.
            pub fn save(&self, out: &mut Writer<'_>, saving: Saving<'_>, whole: bool) {
                $(if whole || <$column>::SHAPES_POSE {
                    <$column>::save(&self.$name, out, saving);
                })+
            }

            /// The bytes of the cells that a copy has.
            pub fn cell_bytes(&self) -> usize {
                0 $(+ if <$column>::SHAPES_POSE { size_of_val(&*self.$name) } else { 0 })+
            }

            pub fn heap_bytes(&self) -> usize {
                0 $(+ self.$name.heap_bytes())+
            }
        }

        impl StatesMut<'_> {
            /// Cuts off the first rows.
            #[inline(always)]
            pub fn take(&mut self, rows: usize) -> Self {
                Self { $($name: self.$name.take(rows),)+ }
            }

            #[inline(always)]
            pub fn reborrow(&mut self) -> StatesMut<'_> {
                StatesMut { $($name: self.$name.reborrow(),)+ }
            }

            /// Copies some rows of `from`. Both `rows` and these start at its row `first`.
            #[inline]
            pub fn copy(&mut self, from: &States, first: usize, rows: &[u64]) {
                $(self.$name.copy(&from.$name, first, rows);)+
            }

            /// Takes some rows a part `back` of the way to those of `past`, which is as wide. Both
            /// `rows` and these start at its row `first`.
            #[inline]
            pub fn interpolate(
                &mut self,
                (past, first): (&States, usize),
                rows: &[u64],
                back: f32,
                assets: &Assets,
            ) {
                $(if self.$name.width() > 0 {
                    for row in set_bits(rows) {
                        for (now, past) in self.$name.row_mut(row).iter_mut().zip(past.$name.row(first + row)) {
                            <$column>::interpolate(now, past, back, assets);
                        }
                    }
                })+
            }
        }

        impl<'a> SavedStates<'a> {
            pub fn read(
                from: Section<'a>,
                reading: Reading<'a>,
                assets: &Assets,
                whole: bool,
            ) -> Result<Self, SnapshotError> {
                Ok(Self {
                    $($name: (whole || <$column>::SHAPES_POSE)
                        .then(|| <$column>::read(from, &reading, assets))
                        .transpose()?,)+
                    reading,
                })
            }

            /// `states` [fits](States::fit) the assets, and its owners' rows have their defaults.
            pub fn apply(&self, states: &mut States, assets: &Assets) {
                $(if let Some(saved) = &self.$name {
                    <$column>::apply(saved, (&mut states.$name, states.rows), &self.reading, assets);
                })+
            }
        }
    };
}

columns! {
    roots: Roots,
    playbacks: BaseLayer,
    layers: UpperLayers,
    parameters: Parameters,
    goals: Goals,
    overrides: Overrides,
    removed_parts: RemovedParts,
    travels: Travels,
    event_counts: EventCounts,
    unnoticeable: Unnoticeable,
    settled: Settled,
    movers: Movers,
    ties: Ties,
}

impl States {
    pub fn row_count(&self) -> usize {
        self.rows
    }

    /// Copies one row into this copy, which [fits](States::fit_copy_of) the other.
    #[inline]
    pub fn copy_row(&mut self, row: usize, from: &Self) {
        let mut view = self.view();
        view.take(row);
        view.copy(from, row, &[1]);
    }

    /// Asks for what posing a row reads, if there is such a row.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        let (Some(root), Some(playback)) = (self.roots.get(row), self.playbacks.get(row)) else {
            return;
        };
        prefetch(root);
        prefetch(&playback.weights);
        prefetch(&playback.players[1]);
        self.layers.row(row).iter().for_each(|layer| {
            prefetch(&layer.weight);
            prefetch(&layer.playback.players[0]);
        });
        self.goals.row(row).iter().for_each(|goal| prefetch(&goal.weight));
    }

    #[inline(always)]
    pub fn overrides(&self, row: usize) -> &[Override] {
        self.overrides.row(row).first().map_or(&[], Vec::as_slice)
    }
}

impl SavedStates<'_> {
    /// The rows that it has.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.reading.owners.rows()
    }
}
