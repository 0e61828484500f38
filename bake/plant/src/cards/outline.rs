//! A convex outline around what shows of a card.

use super::layout::{Layout, turn};
use crate::raster::Map;
use glam::{Vec2, vec2};
use std::f32::consts::TAU;

const SIDES: usize = 32;

/// Room for mips, whose outlines are rounder, as a share of the card's size.
const MARGIN: f32 = 1.0 / 64.0;

/// In the layout's own space. `None` if no texel with `least` alpha lies on it. `margin` is the least room around it,
/// as a share of the card's size.
pub fn outline(layout: &Layout, map: &Map, least: u8, margin: f32) -> Option<Vec<Vec2>> {
    let (peaks, to_card) = (map.peaks(), layout.to_uv.inverse());
    let cells = peaks.size.as_vec2();
    // What filtering brings in from the picture's far side is no part of a card that does not reach over to it.
    let [a, b] = [Vec2::ZERO, Vec2::ONE].map(|corner| layout.to_uv.transform_point2(corner));
    let (start, end) = ((a.min(b) + 0.01).floor() * cells, (a.max(b) - 0.01).ceil() * cells);
    let cell = |axis: usize, at: isize| {
        let at = at.min(end[axis] as isize - 1).max(start[axis] as isize);
        map.wrap()[axis].texel(at, peaks.size[axis] as usize)
    };
    let rim = layout.edges.iter().filter(|edge| edge.beyond.is_none());
    let rim_in_cells: Vec<_> = rim
        .clone()
        .map(|edge| edge.ends.map(|end| layout.to_uv.transform_point2(layout.points[end]) * cells))
        .collect();

    // The outermost cells that show, in each row. A bilinear sample reaches half a cell beyond the card.
    let [top, bottom] = [a.y, b.y].map(|y| y * cells.y);
    let mut points = Vec::new();
    for y in (top - 0.5).floor() as isize..(bottom + 0.5).ceil() as isize {
        let (mut left, mut right) = (f32::MAX, f32::MIN);
        let band = [y as f32 - 0.5, y as f32 + 1.5];
        for &[a, b] in rim_in_cells.iter().filter(|[a, b]| a.y.min(b.y) <= band[1] && a.y.max(b.y) >= band[0])
        {
            let ends =
                if a.y == b.y { [0.0, 1.0] } else { band.map(|y| ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0)) };
            let [first, second] = ends.map(|along| a.x + (b.x - a.x) * along);
            (left, right) = (left.min(first).min(second), right.max(first).max(second));
        }
        if left > right {
            continue;
        }
        let width = peaks.size.x as usize;
        let row = &peaks.values[cell(1, y) * width..][..width];
        let columns = (left - 0.5).floor() as isize..(right + 0.5).ceil() as isize;
        let mut shown = columns.filter(|&x| row[cell(0, x)] >= least);
        let ends = [shown.next(), shown.next_back()].into_iter().flatten();
        points.extend(ends.map(|x| to_card.transform_point2((vec2(x as f32, y as f32) + 0.5) / cells)));
    }
    if points.is_empty() {
        return None;
    }

    let size = (layout.to_uv.matrix2 * Vec2::ONE).abs();
    let texels = size * map.source_size().as_vec2();
    let (cell, margin) =
        (0.5 / (size * cells) + 0.5 / texels, margin.max(MARGIN) * texels.element_product().sqrt() / texels);
    let side = |index: usize| {
        let (sine, cosine) = libm::sincosf(index as f32 * TAU / SIDES as f32);
        let normal = vec2(cosine, sine);
        let reach = points.iter().map(|point| normal.dot(*point)).fold(f32::MIN, f32::max);
        (normal, reach + normal.abs().dot(cell) + (normal * margin).length())
    };
    let of_card = rim.filter(|edge| layout.is_convex_at(edge)).map(|edge| layout.line(edge));
    let square = vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    Some((0..SIDES).map(side).chain(of_card).fold(square, clipped))
}

/// What of a convex polygon lies no further than `offset` along `normal`.
fn clipped(polygon: Vec<Vec2>, (normal, offset): (Vec2, f32)) -> Vec<Vec2> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [a, b] = [from, to].map(|point| normal.dot(point) - offset);
        kept.extend((a <= 0.0).then_some(from));
        kept.extend((a * b < 0.0).then(|| from + (to - from) * (a / (a - b))));
    }
    kept
}

/// Twice the area of a convex polygon.
pub fn area(polygon: &[Vec2]) -> f32 {
    polygon.array_windows().map(|&[b, c]| turn([polygon[0], b, c])).sum()
}
