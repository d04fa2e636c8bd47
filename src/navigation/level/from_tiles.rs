//! Levels from a game's own tiles, and from Moving AI's maps.

use super::ground::Ground;
use super::tile::{AREA, Layer, SIDE};
use super::{Level, LevelOptions};
use crate::navigation::NavError;
use crate::simd::StandardFloats;
use crate::{Executor, LengthError};

impl Level {
    /// A flat level from the cost of each tile, row by row. Columns run along X and rows along Z. A cost of 0
    /// is a wall, and routes take a tile of cost 3 to be three times as long as one of cost 1.
    ///
    /// # Errors
    /// The costs are not whole rows, an option is not valid, the level is past a limit, or it is all walls.
    pub fn from_tiles(
        columns: usize,
        costs: &[u8],
        options: &LevelOptions,
    ) -> Result<Self, NavError> {
        let _floats = StandardFloats::enter();
        let rows = costs.len().div_ceil(columns.max(1));
        let mut ground = empty([columns, rows], options)?;
        LengthError::exactly("costs", columns * rows, costs.len())?;
        for tile in 0..ground.tiles.len() {
            let ([left, near], mut own) = (ground.corner(tile).map(|at| at as usize), [0; AREA]);
            for (own, row) in own.chunks_mut(SIDE).zip(costs.chunks(columns).skip(near)) {
                let count = SIDE.min(columns - left);
                own[..count].copy_from_slice(&row[left..][..count]);
            }
            ground.tiles[tile].layers = Vec::from_iter(Layer::new(&[0; AREA], &own));
            ground.tiles[tile].layers.shrink_to_fit();
        }
        let open = || costs.iter().copied().filter(|&cost| cost != 0);
        ground.costs = [open().min().unwrap_or(1), open().max().unwrap_or(1)];
        Self::new(ground, options, &Executor::serial())
    }

    /// A level from the text of a [Moving AI](https://movingai.com/benchmarks/formats.html) map. `.`, `G` and
    /// `S` are open, and `@`, `O`, `T` and `W` are walls.
    ///
    /// # Errors
    /// The text is no such map, or as for [`Level::from_tiles`].
    pub fn from_map(text: &str, options: &LevelOptions) -> Result<Self, NavError> {
        let text = text.trim_start_matches('\u{FEFF}');
        let lines = text.split("\r\n").flat_map(|part| part.split(['\n', '\r']));
        let mut lines = (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty());
        let ([columns, rows], mut last) = header(&mut lines)?;
        empty([columns, rows], options)?;

        let mut costs = Vec::with_capacity((columns * rows).min(text.len()));
        for (row, (line, marks)) in lines.enumerate() {
            let refuse = |cause| Err(NavError::BadMap { line, cause });
            if row == rows {
                return refuse(format!("the height is {rows}, but there are more rows"));
            }
            for (column, mark) in (1..).zip(marks.chars()) {
                costs.push(match mark.to_ascii_uppercase() {
                    '.' | 'G' | 'S' => 1,
                    '@' | 'O' | 'T' | 'W' => 0,
                    _ => return refuse(format!("column {column} is {mark:?}, not one of .GS@OTW")),
                });
            }
            if marks.len() != columns {
                return refuse(format!("the width is {columns}, but the row has {}", marks.len()));
            }
            last = line;
        }
        if costs.len() < columns * rows {
            let cause =
                format!("the height is {rows}, but it ends after {}", costs.len() / columns);
            return Err(NavError::BadMap { line: last, cause });
        }
        Self::from_tiles(columns, &costs, options)
    }
}

fn empty(cells: [usize; 2], options: &LevelOptions) -> Result<Ground, NavError> {
    options.check()?;
    let place = (options.origin, options.cell.unwrap_or(1.0));
    Ok(Ground { is_tiled: true, ..Ground::new(place, cells.map(|count| count as u64), options)? })
}

/// The width and the height, and the number of the line `map`.
fn header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<([usize; 2], usize), NavError> {
    let (mut size, mut last) = ([None; 2], 1);
    for (line, text) in lines {
        let refuse = |cause: &str| NavError::BadMap { line, cause: cause.to_owned() };
        let (word, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        match ["width", "height", "type", "map"].iter().position(|it| it.eq_ignore_ascii_case(word))
        {
            Some(axis @ 0..=1) => {
                let count = value.trim().parse().ok().filter(|&count: &usize| count > 0);
                size[axis] = Some(count.ok_or_else(|| refuse("it needs a whole number above 0"))?);
            }
            Some(2) => {}
            Some(_) => {
                let size = size[0].zip(size[1]).map(|size| (size.into(), line));
                return size.ok_or_else(|| refuse("`width` and `height` must come before `map`"));
            }
            None => return Err(refuse("expected `type`, `height`, `width` or `map`")),
        }
        last = line;
    }
    Err(NavError::BadMap { line: last, cause: "the text ends before the line `map`".to_owned() })
}
