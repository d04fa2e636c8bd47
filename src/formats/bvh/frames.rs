//! The MOTION section.

use std::slice::ChunksExact;

use super::words::Words;
use crate::formats::LoadError;
use crate::formats::budget::Budget;

/// A number for each channel, in one frame after another.
pub(super) struct Frames {
    numbers: Vec<f32>,
    width: usize,
    /// Seconds from one to the next.
    pub interval: f64,
}

impl Frames {
    pub fn iter(&self) -> ChunksExact<'_, f32> {
        self.numbers.chunks_exact(self.width.max(1))
    }
}

/// Reads from after `MOTION` to the end, with any frames beyond those that are declared. `None` if
/// there are none.
pub(super) fn read(
    words: &mut Words,
    width: usize,
    budget: &Budget,
) -> Result<Option<Frames>, LoadError> {
    words.expect("Frames")?;
    words.accept(":");
    let declared = words.count()?;
    if declared.saturating_mul(width) > words.most_left() {
        return Err(words.fault(format!(
            "the rest of the file is too short for {declared} frames of {width} numbers"
        )));
    }
    budget.spend::<f32>(declared * width).map_err(|error| error.at(words.place()))?;
    words.expect("Frame")?;
    words.expect("Time")?;
    words.accept(":");
    let (interval, at_interval) = (words.number()?, words.clone());
    let numbers = read_numbers(words, declared, width, budget)?;
    let count = numbers.len().checked_div(width).unwrap_or(declared);
    if count > 1 && interval <= 0.0 {
        return Err(at_interval.fault(format!("the Frame Time is {interval}, but must be above 0")));
    }
    Ok((count > 0).then_some(Frames { numbers, width, interval }))
}

fn read_numbers(
    words: &mut Words,
    declared: usize,
    width: usize,
    budget: &Budget,
) -> Result<Vec<f32>, LoadError> {
    let mut numbers = Vec::with_capacity(declared * width);
    // Some writers wrap frames. If the first is on one line, a short line is a fault instead.
    let (mut frame, mut wrapped) = (0, false);
    while width > 0 && (frame < declared || !words.at_end()) {
        frame += 1;
        if frame > declared {
            budget.spend::<f32>(width).map_err(|error| error.at(words.place()))?;
        }
        for read in 1..=width {
            if words.at_end() {
                let cause = format!("the file ends before frame {frame} of {declared} does");
                return Err(words.fault(cause));
            }
            numbers.push(words.number()? as f32);
            let found = match (words.at_line_end(), read == width) {
                (true, false) if frame == 1 || wrapped => {
                    wrapped = true;
                    continue;
                }
                (true, false) => format!("only {read}"),
                (false, true) => "more".to_owned(),
                _ => continue,
            };
            return Err(words.fault(format!(
                "a frame needs {width} numbers, one for each channel, but frame {frame} has {found}"
            )));
        }
    }
    if !words.at_end() {
        return Err(words.unexpected("the end, since no joint has channels"));
    }
    Ok(numbers)
}
