//! Turns an island's outline into the cells of the picture that it covers.

use super::outline::{Outline, Point};
use bake_texture::{Footprint, Span, Wrap};
use std::ops::Range;

/// Steps along each side of the picture.
const SIDE: i64 = Footprint::COLUMNS as i64;

/// An island that repeats the picture more often is taken to fill its columns.
const MOST_REPEATS: i64 = 8;

/// How many rows a footprint gets: fewer where many islands lie on each other, as those of tiled bark do.
pub fn rows_for(outlines: &[Outline]) -> u16 {
    if outlines.iter().all(|outline| is_whole(&outline.edges)) {
        return 1;
    }
    let edges = outlines.iter().flat_map(|outline| &outline.edges);
    let budget = 100_000 + 4 * edges.clone().count() as i64;
    let height: i64 = edges.map(|[a, b]| i64::from(a[1].abs_diff(b[1])).min(MOST_REPEATS * SIDE)).sum();
    [2048, 1024, 512, 256, 128]
        .into_iter()
        .find(|&rows| height * i64::from(rows) <= budget * SIDE)
        .unwrap_or(64)
}

/// Whether the edges run along the picture's sides, as those of most cards do.
fn is_whole(edges: &[[Point; 2]]) -> bool {
    let is_side = |[a, b]: &[Point; 2]| (0..2).any(|i| a[i] == b[i] && [0, SIDE].contains(&a[i].into()));
    edges.len() >= 4 && edges.iter().all(is_side)
}

/// In reading order, and at least one.
pub fn spans(edges: &[[Point; 2]], rows: u16, wrap: [Wrap; 2]) -> Vec<Span> {
    let step = SIDE / i64::from(rows);
    let extent = |axis: usize| {
        let values = edges.iter().map(|[from, _]| i64::from(from[axis]));
        values.clone().min().unwrap_or(0)..values.max().unwrap_or(0)
    };
    let (across, down) = (extent(0), extent(1));
    let mut spans = Vec::new();
    let mut add = |row: i64, columns: Range<i64>| {
        let row = wrap[1].texel(row as isize, rows.into()) as u16;
        spans.extend(wrapped(columns, wrap[0]).map(|[start, end]| [row, start, end]));
    };
    if down.end - down.start > MOST_REPEATS * SIDE {
        (0..rows.into()).for_each(|row| add(row, across.clone()));
    } else {
        let mut crossings = Vec::new();
        for [from, to] in edges.iter().map(|edge| edge.map(|point| point.map(i64::from))) {
            let (top, bottom, turn) = if from[1] < to[1] { (from, to, 1) } else { (to, from, -1) };
            let row_after = |y: i64| (y + step / 2 - 1).div_euclid(step);
            let slope = (bottom[0] - top[0]) as f64 / (bottom[1] - top[1]) as f64;
            crossings.extend((row_after(top[1])..row_after(bottom[1])).map(|row| {
                let x = top[0] + ((row * step + step / 2 - top[1]) as f64 * slope) as i64;
                (row as i32, x as i32, turn)
            }));
        }
        // Each edge gives a run that is in order already, which this sort finds.
        crossings.sort();
        let (mut layers, mut start) = (0, 0);
        for &(row, x, turn) in &crossings {
            start = if layers == 0 { x } else { start };
            layers += turn;
            if layers == 0 {
                add(row.into(), start.into()..x.into());
            }
        }
        if crossings.is_empty() {
            add(((down.start + down.end) / 2).div_euclid(step), across);
        }
    }
    spans.sort();
    spans.dedup_by(|next, span| {
        let touches = next[0] == span[0] && next[1] <= span[2];
        span[2] = if touches { span[2].max(next[2]) } else { span[2] };
        touches
    });
    spans
}

/// The columns of the picture that a sampler reads for `columns`; at least one.
fn wrapped(columns: Range<i64>, wrap: Wrap) -> impl Iterator<Item = [u16; 2]> {
    let (first, last) = (columns.start, (columns.end - 1).max(columns.start));
    let seam = (first.div_euclid(SIDE) + 1) * SIDE;
    let parts = match wrap {
        Wrap::Clamp => [Some([first, last]), None],
        _ if last < seam => [Some([first, last]), None],
        _ if last < seam + SIDE => [Some([first, seam - 1]), Some([seam, last])],
        _ => [Some([0, SIDE - 1]), None],
    };
    parts.into_iter().flatten().map(move |ends| {
        let [a, b] = ends.map(|end| wrap.texel(end as isize, SIDE as usize) as u16);
        [a.min(b), a.max(b) + 1]
    })
}
