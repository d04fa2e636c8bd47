//! Finding the keys around a time.

use crate::simd::{Lanes, MAX_WIDTH};

/// Key times, with a table that finds the pair around any time without a search from the start.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    /// Ends with an extra infinity, so that every key has a time after it.
    times: Vec<f32>,
    /// For each equal slice of the timeline, the last key in an earlier slice, or else the first.
    /// One more entry closes the last slice.
    slice_keys: Vec<u32>,
    slices_per_second: f32,
}

impl Timeline {
    /// Splitting leaves some keys four times as close as the average; a slice then still has one.
    const MAX_SLICES_PER_KEY: usize = 4;

    /// `times` are at least two, finite, and never decrease. A time given twice is a step, and
    /// has the later key's value.
    pub fn new(mut times: Vec<f32>) -> Self {
        let keys = times.len();
        let duration = times[keys - 1] - times[0];
        let gaps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0);
        // Slices that are shorter than every gap have one key at most.
        let enough = (duration / gaps.fold(f32::MAX, f32::min)) as usize;
        let slices = enough.saturating_add(2).min(keys * Self::MAX_SLICES_PER_KEY);
        let slices_per_second = (slices as f32 / duration).min(f32::MAX);
        times.push(f32::INFINITY);
        times.shrink_to_fit();
        let mut timeline = Self { times, slice_keys: vec![0; slices + 1], slices_per_second };
        let mut key = 0;
        for slice in 0..=slices {
            while key + 1 < keys && timeline.slice(timeline.times[key + 1]) < slice {
                key += 1;
            }
            timeline.slice_keys[slice] = key as u32;
        }
        timeline
    }

    pub fn times(&self) -> &[f32] {
        &self.times[..self.times.len() - 1]
    }

    pub fn heap_bytes(&self) -> usize {
        self.times.capacity() * size_of::<f32>() + self.slice_keys.capacity() * size_of::<u32>()
    }

    /// Never decreases as `time` grows, which is all that the table relies on.
    #[inline(always)]
    fn slice(&self, time: f32) -> usize {
        /// Adding it leaves the nearest whole number in a float's low bits, which is quicker than a cast.
        const BIG: f32 = (1 << 23) as f32;
        let place = (time - self.times[0]) * self.slices_per_second;
        let slice = (if place > 0.0 { place } else { 0.0 } + BIG).to_bits() - BIG.to_bits();
        (slice as usize).min(self.slice_keys.len() - 2)
    }

    /// The keys before and after `time`, and how far it is from one to the other, in 0..=1.
    #[inline(always)]
    pub fn locate(&self, time: f32) -> (usize, usize, f32) {
        let time = time.min(f32::MAX);
        let key = self.key_before(time);
        let t = (time - self.times[key]) / (self.times[key + 1] - self.times[key]);
        (key, (key + 1).min(self.times().len() - 1), if t > 0.0 { t } else { 0.0 })
    }

    /// For a finite time in each lane: the keys before them, and how far each is towards the next. The bits are
    /// those of [`Timeline::locate`].
    #[inline(always)]
    pub fn locate_lanes<L: Lanes>(&self, times: &[f32; MAX_WIDTH]) -> ([usize; MAX_WIDTH], L) {
        let (mut keys, mut ends) = ([0; MAX_WIDTH], [[0.0; 2]; MAX_WIDTH]);
        for lane in 0..L::WIDTH {
            keys[lane] = self.key_before(times[lane]);
            ends[lane] = [self.times[keys[lane]], self.times[keys[lane] + 1]];
        }
        let [from, to, ..] = L::gather_lanes(
            #[inline(always)]
            |lane| [ends[lane][0], ends[lane][1], 0.0, 0.0],
        );
        (keys, L::splat(0.0).greater((L::load(times) - from) / (to - from)))
    }

    /// The last key at or before a finite time, or else the first.
    #[inline(always)]
    pub fn key_before(&self, time: f32) -> usize {
        let slice = self.slice(time);
        let mut key = self.slice_keys[slice] as usize;
        key += usize::from(self.times[key + 1] <= time);
        if self.times[key + 1] <= time {
            let in_slice = &self.times[key + 1..=self.slice_keys[slice + 1] as usize];
            key += in_slice.partition_point(|&later| later <= time);
        }
        key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_same_key_as_a_scan() {
        let timelines: [&[f32]; 5] = [
            &[0.0, 1.0],
            &[2.0, 2.0],
            &[-1.0, -1.0, 0.0, 0.5, 0.5, 3.0, 3.0],
            &[0.0, 1e-6, 2e-6, 3e-6, 4e-6, 5e-6, 1000.0],
            &[-3e38, 0.0, 3e38],
        ];
        for times in timelines {
            let timeline = Timeline::new(times.to_vec());
            let near_keys = times.iter().flat_map(|time| [time.next_down(), *time, time.next_up()]);
            for time in near_keys.chain([f32::NEG_INFINITY, 0.25, 1.5, 500.0, f32::INFINITY]) {
                let (from, to, t) = timeline.locate(time);
                assert_eq!(from, times.iter().rposition(|&key| key <= time).unwrap_or(0));
                assert_eq!(to, (from + 1).min(times.len() - 1));
                assert!((0.0..=1.0).contains(&t), "{t} at {time} in {times:?}");
            }
        }
    }
}
