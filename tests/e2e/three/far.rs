//! What distance does to a plant: fades, growth and impostors.

use bake_bundle::detail::{self, passed};
use bake_bundle::extras::Lod;
use bake_bundle::impostor::{Impostor, Ring, facing, lift};
use bake_bundle::index::Layer;
use bake_bundle::select::Rule;
use bake_bundle::tiles::{Grid, Model, morphed};
use glam::{DVec2, Vec2, vec3};
use serde_json::{Value, json};

/// Irrational strides spread the cases; sixty-fourths keep the inputs exact in JSON.
pub fn spread(case: usize, prime: f64, least: f32, most: f32) -> f32 {
    let share = ((case + 1) as f64 * prime.sqrt()).fract() as f32;
    ((least + (most - least) * share) * 64.0).round() / 64.0
}

/// The settings, and then plants from the camera to the horizon, many of them in some fade.
pub fn fades() -> Vec<Value> {
    let layer = Layer { thinning: vec![40.0, 90.0], keeps_cover: true, ..Layer::default() };
    let model = Model { horizon: Some(200.0), draw_distance: Some(700.0), max_scale: 2.0 };
    let lods = [20.0, 22.0, 64.0].map(|distance| Lod { mesh: 0, distance });
    let grid = Grid { origin: DVec2::ZERO, tile_size: DVec2::ONE, range: 48.0, terrain: None };
    let finest = |texel| (texel, detail::finest_in_shadow(&lods, texel, vec3(1.0, 2.0, 1.0)));
    let settings = json!({
        "kind": "fades", "layer": layer, "model": model, "lods": lods, "range": 2.0 * grid.range,
        "shadows": ([0.0, 0.04, 0.045, 0.05, 0.13, 0.14].map(finest)),
    });
    let rule = Rule { max_distances: model.max_distances(&layer), layer, model };
    let case = |case: usize| {
        let spread = |prime, least, most| spread(case, prime, least, most);
        let scale = vec3(spread(2.0, 0.5, 1.2), spread(3.0, 0.5, 2.0), spread(5.0, 0.5, 1.2));
        let rank = [0, 1, 2, 3, 4, 9][case / 2 % 6];
        let threshold =
            [lods[case / 2 % 3].distance * scale.max_element(), rule.max_distances[rank]][case % 2];
        let (level, up) = (threshold * spread(7.0, 0.78, 1.0), threshold * spread(11.0, -0.5, 0.5));
        let morph = morphed(grid.morph(), 1, level);
        let offset = vec3(level, up + 3.0 * morph, 0.0);
        let distance = offset.length();
        let presence = 1.0 - passed(distance, rule.max_distances[rank]);
        let levels = detail::levels(&lods, 0, detail::unscaled(distance, scale), presence);
        json!({
            "kind": "fade", "given": { "pivot": [level, up, 0.0], "rise": 3.0, "scale": scale, "rank": rank },
            "offset": offset, "max_distance": rule.max_distances[rank],
            "levels": Vec::from_iter(levels.map(|level| (level.lod, level.share))),
            "growth": rule.growth(distance, offset.y / distance),
        })
    };
    [settings].into_iter().chain((0..36).map(case)).collect()
}

/// The layout, and then eyes and lights from below the horizon to straight above.
pub fn impostors() -> Vec<Value> {
    let rings =
        [(8, -5.25, 5.75), (12, -5.0, 5.5), (11, -5.5, 5.0), (9, -4.0, 4.5), (6, -3.5, 3.0), (3, -2.5, 2.75)];
    let rings = rings.map(|(count, bottom, top)| Ring { count, bottom, top }).into();
    let (center, offsets) = (vec3(1.0, 5.0, -0.5), [7.0, -1.0, 11.0]);
    let (sunlit, solid) = ([0.125, -0.25, 0.375, 0.5], 0.5);
    let impostor = Impostor {
        center,
        radius: 2.0,
        depth: 5.5,
        shadow_bias: 0.25,
        sunlit,
        solid,
        offsets,
        below: 1,
        rings,
    };
    let case = |case: usize| {
        let spread = |prime, least, most| spread(case, prime, least, most);
        let away = vec3(spread(2.0, -20.0, 20.0), spread(3.0, -15.0, 45.0), spread(5.0, -20.0, 20.0));
        let away = if case == 0 { vec3(0.0, 30.0, 0.0) } else { away };
        let eye = if case % 3 == 1 { away.extend(0.0) } else { (center + away).extend(1.0) };
        let (toward, sharpness) = (impostor.toward(eye), spread(7.0, 0.0, 0.9));
        let offset = impostor.quad(&super::VIEWS).offsets[case % 4] * Vec2::new(spread(11.0, 0.5, 2.0), 1.5);
        let (side, scale) = impostor.side_and_scale(offset);
        let (corner, views) = (impostor.corner(toward, side), impostor.blend(toward, sharpness));
        let normal = vec3(spread(13.0, -0.55, 0.55), spread(17.0, -0.55, 0.55), spread(19.0, -0.55, 0.55));
        let light = (toward * spread(23.0, -0.7, 2.0) + vec3(0.5, 0.25, 0.0)).normalize();
        json!({
            "kind": "sight",
            "given": { "eye": eye, "offset": offset, "sharpness": sharpness, "normal": normal, "light": light },
            "lit": facing(normal, light, toward).extend(impostor.sun_gain(light, toward, toward.y)),
            "lift": lift(normal, 0.75, light, toward),
            "toward": toward, "scale": scale, "corner": corner,
            "views": views.map(|view| (view.ring, view.step, view.weight)),
            "projected": impostor.project(views[0].ring, views[0].step, corner),
        })
    };
    [json!({ "kind": "impostor", "impostor": impostor })].into_iter().chain((0..24).map(case)).collect()
}
