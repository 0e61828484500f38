//! What a loader must make of a tile's weights, and of strokes.

use super::assert_current;
use super::far::spread;
use bake_bundle::paint::{Stroke, StrokeTable, WeightLayout, WeightMap};
use bake_bundle::tiles::Rect;
use base64::prelude::*;
use glam::{UVec2, dvec2, vec2};
use serde_json::json;

#[test]
fn the_loaders_reference_paint_is_current() {
    let (layout, rect) =
        (WeightLayout { squares: 6, channels: 5 }, Rect { min: dvec2(-40.0, 8.0), max: dvec2(8.0, 72.0) });
    let channel =
        |channel: usize| (0..49).map(|sample| spread(49 * channel + sample, 7.0, 0.0, 255.0) as u8).collect();
    let map = WeightMap { samples: UVec2::splat(7), channels: (0..5).map(channel).collect() };
    let texels = WeightMap::decode(&map.encode(), layout).unwrap().tile_texels();
    let colors = Vec::from_iter(texels.into_iter().flat_map(|[r, g, b, _]| [r, g, b]));
    let weights = json!({
        "layout": layout, "rect": rect.corners().map(<[f64; 2]>::from).as_flattened(), "placements": layout.placements(rect),
        "section": BASE64_STANDARD.encode(map.encode()), "colors": BASE64_STANDARD.encode(colors),
    });
    let strokes = [
        Stroke {
            ground: 2,
            half_width: 1.5,
            points: vec![vec2(-20.5, -3.0), vec2(-9.0, 1.25), vec2(1.0, 11.0)],
        },
        Stroke { ground: 0, half_width: 0.25, points: vec![vec2(120.0, 3.0), vec2(123.0, 4.0)] },
    ];
    let table = StrokeTable::new(&strokes);
    let used = Vec::from_iter(table.texels.iter().enumerate().filter(|(_, texel)| **texel != [0.0; 4]));
    let strokes = json!({ "strokes": strokes, "cells": table.cells, "used": used });
    assert_current("paint.jsonl", &format!("{weights}\n{strokes}\n"));
}
