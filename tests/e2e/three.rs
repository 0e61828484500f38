//! The values that the three.js loader's ports are tested against, from the Rust reference.

mod far;
mod look;
mod paint;
mod tiles;

use bake_bundle::billboard::{self, Eye, Views};
use bake_bundle::collider::Collider;
use bake_bundle::cover::{Cover, CoverVariant, Mask, Points, Region, Shapes, Sprout, Texels};
use bake_bundle::extras::Disc;
use bake_bundle::ground::Ground;
use bake_bundle::index::Layer;
use bake_bundle::pose::Tint;
use bake_bundle::reader::Instance;
use bake_bundle::tiles::Rect;
use bake_bundle::wind::{Moment, Weather, Weights, Wind, WindClass};
use base64::prelude::*;
use glam::{EulerRot, Quat, Vec3, dvec2, vec2, vec3};
use serde_json::{Value, json};
use std::{env, fs, path::Path};

const WIND: Wind =
    Wind { lean: 0.4, branch: 0.25, flutter: 0.125, canopy_height: 6.0, direction: 200.0, max_strength: 2.0 };
const VIEWS: Views = Views { count: 6, grid: [3, 2] };
const DISC: Disc = Disc { center: vec2(0.5, -0.25), radius: 0.25, height: 0.5 };

#[test]
fn the_loaders_reference_values_are_current() {
    let layer = Layer { thinning: vec![20.0, 50.0], draw_distance: Some(90.0), ..Layer::default() };
    let kept = |distance| (0..9).filter(|&index| layer.keeps(index, distance)).collect::<Vec<_>>();
    let blend = |progress| (progress, Weather::CLEAR.blend(Weather::STORM, progress));
    let mut rows = vec![json!({ "kind": "settings", "wind": WIND, "views": VIEWS, "disc": DISC }), ground()];
    rows.push(
        json!({ "kind": "weather", "named": Weather::NAMED, "blend": ([0.0, 0.25, 0.5, 2.0].map(blend)) }),
    );
    let kept = [20.0, 21.0, 50.0, 51.0, 90.0, 91.0].map(|distance| (distance, kept(distance)));
    rows.push(json!({ "kind": "thinning", "layer": layer, "kept": kept }));
    rows.extend((0..52).map(vertex).chain(far::fades()).chain(far::impostors()));
    rows.extend(look::skies().chain(look::pieces()));
    let text: String = rows.into_iter().map(|row| format!("{}\n", shortened(row))).collect();

    assert_current("reference.jsonl", &text);
}

/// One of each kind of limit, the plants of a small rectangle, and sums over all.
#[test]
fn the_loaders_reference_cover_is_current() {
    let (size, samples) = (vec2(50.1, 40.0), [6, 5]);
    let heights: Vec<_> = (0..30).map(|i| (i * i * 7 % 11) as f32 * 0.75).collect();
    let ground = Ground::new(size, samples, heights.clone()).unwrap();
    let variants = [("a", 1.0, 0.0), ("b", 0.6, 0.25), ("c", 0.2, 0.1), ("d", 0.1, 0.1)];
    let cover = Cover {
        seed: 4_000_000_001,
        variants: variants
            .map(|(name, chance, foot)| CoverVariant { name: name.into(), chance, foot, hidden: name == "d" })
            .into(),
        density: 6.0,
        cell: 0.3,
        spacing: 0.05,
        center: [1.0, -2.0],
        radii: [1.5, 22.0],
        altitude: [0.5, 6.0],
        steepness: [0.01, 0.5],
        groves: [1.7, 0.6],
        scale: [0.8, 1.3],
        stretch: [0.9, 1.2],
        yaw: [-40.0, 200.0],
        tilt: 0.7,
        lean: 12.0,
        sink: 0.03,
        tint: Some(Tint {
            colors: vec![[1.0, 0.8, 0.5], [0.6, 1.0, 0.7], [1.0; 3]],
            hue: 0.3,
            brightness: 0.2,
        }),
        file: None,
    };
    let points = |count: i32, step: f64, reach| {
        let place = |i: f64| dvec2(i * step % 47.0 - 23.0, i * i * step % 37.0 - 18.0);
        Points::new((0..count).map(|i| place(i.into())), reach)
    };
    let texels = Texels {
        first: [2, 1].into(),
        size: [9, 7].into(),
        values: (0..63).map(|i| (255 - i * i % 256) as u8).collect(),
    };
    let corners = [dvec2(5.0, 5.0), dvec2(15.5, 3.0), dvec2(9.0, 8.0), dvec2(12.0, 14.0)];
    let region = Region {
        rect: Rect { min: dvec2(-24.0, -19.0), max: dvec2(20.0, 17.5) },
        mask: Some(Mask { corner: dvec2(-30.0, -22.0), texels_per_metre: dvec2(0.21, 0.19), texels }),
        excluded: Shapes {
            capsules: vec![([dvec2(-20.0, 9.0), dvec2(3.0, -11.0)], 0.8), ([dvec2(10.0, -9.0); 2], 2.5)],
            polygons: vec![(0..4).map(|i| [corners[i], corners[(i + 1) % 4]]).collect()],
        },
        clear_of: vec![points(70, 3.37, 0.9), points(1, 1.0, 3.0)],
        near_to: vec![points(40, 5.19, 4.0), points(9, 7.77, 6.0)],
        groves: points(25, 9.13, 3.0),
    };
    let (sample, mut sums, mut rows) =
        (Rect { min: dvec2(-9.0, -2.0), max: dvec2(-3.0, 2.0) }, [0.0; 5], Vec::new());
    cover.grow(&region, Rect::EVERYWHERE, Some(&ground), 0, |Sprout { variant, rank, instance }| {
        let Instance { pivot, rotation, scale, tint } = instance;
        let steps = (pivot * f64::from(1 << 20)).floor();
        sums.iter_mut()
            .zip([1.0, variant as f64, rank.into(), steps.x, steps.z])
            .for_each(|(sum, term)| *sum += term);
        let pose = [&rotation.to_array()[..], &scale.to_array(), &tint.to_array()].concat();
        let row =
            json!({ "exact": (variant, rank, pivot.x, pivot.y, pivot.z), "pose": shortened(json!(pose)) });
        rows.extend(sample.holds(dvec2(pivot.x, pivot.z)).then_some(row));
    });
    assert!(sums[0] > 1000.0 && rows.len() > 20, "{sums:?} and {} are too few to prove much", rows.len());
    let given = json!({
        "cover": cover, "region": BASE64_STANDARD.encode(region.encode()), "sums": sums,
        "ground": { "size": size, "samples": samples, "heights": heights },
        "sample": [sample.min.x, sample.min.y, sample.max.x, sample.max.y],
    });
    assert_current(
        "cover.jsonl",
        &String::from_iter([given].iter().chain(&rows).map(|row| format!("{row}\n"))),
    );
}

fn assert_current(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("bake/three/test").join(file);
    if env::var_os("UPDATE").is_some() {
        fs::write(&path, text).unwrap();
    }
    let is_current = fs::read_to_string(&path).unwrap().lines().eq(text.lines());
    assert!(
        is_current,
        "the maths changed: run this test with UPDATE=1, then mend the ports in bake/three/src"
    );
}

/// Where one vertex goes, as part of a mesh and as a billboard's corner.
fn vertex(case: usize) -> Value {
    let spread = |prime, least, most| far::spread(case, prime, least, most);
    let tilt = spread(2.0, -0.3, 0.3);
    let rotation = Quat::from_euler(EulerRot::YXZ, spread(3.0, -3.0, 3.0), tilt, 0.5 * tilt);
    let scale = vec3(spread(5.0, 0.5, 2.0), spread(7.0, 0.5, 2.0), spread(11.0, 0.5, 2.0));
    let pivot = vec3(spread(13.0, -900.0, 900.0), spread(17.0, 0.0, 300.0), spread(19.0, -900.0, 900.0));
    let position = vec3(spread(23.0, -2.0, 2.0), spread(29.0, -0.5, 7.0), spread(31.0, -2.0, 2.0));
    let (name, weather) = Weather::NAMED[case % 5];
    let moment = Moment { time: spread(37.0, 0.0, 600.0), strength: spread(41.0, 0.5, 2.0), weather };
    let class = [WindClass::Foliage, WindClass::Trunk, WindClass::Foliage, WindClass::Still][case % 4];

    // A camera, a light, and a camera straight overhead, which has only its right to go by.
    let turn = Quat::from_rotation_y(spread(43.0, -3.0, 3.0));
    let back = if case % 3 == 2 { Vec3::Y } else { turn * vec3(0.0, 0.6, 0.8) };
    let from = if case % 3 == 1 { back.extend(0.0) } else { (pivot + back * 40.0).extend(1.0) };
    let eye = Eye { position: from, right: turn * Vec3::X };

    // The last cases have weights: those of a stiff plant, and of a soft and quick one.
    let weights = [[90, 70, 40, 0], [180, 220, 200, 136]].map(Weights)[case % 2];
    let weights = (case >= 36 && class != WindClass::Still).then_some(weights);
    let moved = |offset: Vec3| match weights {
        Some(weights) => offset + WIND.bend(weights, moment, pivot, offset, position.y * scale.y),
        None => offset + WIND.sway(class, moment, pivot, offset),
    };
    let instance = Instance { rotation, scale, ..Instance::IDENTITY };
    let corner = billboard::expand(&eye, pivot, position.truncate() * billboard::instance_scale(scale));
    let yaw = billboard::instance_yaw(rotation);
    let collider = Collider::of(&DISC, pivot, rotation, scale);
    json!({
        "kind": "vertex",
        "given": {
            "pivot": pivot, "rotation": rotation, "scale": scale, "position": position, "yaw": yaw,
            "class": class, "weights": weights, "weather": name, "time": moment.time, "strength": moment.strength,
            "back": back, "right": eye.right, "orthographic": from.w == 0.0,
        },
        "mesh": moved(instance.offset(position)),
        "billboard": moved(corner),
        "uv_shift": VIEWS.uv_shift(VIEWS.page(eye.facing(pivot), yaw)),
        "collider": collider.map(|found| (found.center, found.radius, found.height)),
    })
}

fn ground() -> Value {
    let (size, samples) = (vec2(30.0, 8.0), [4, 3]);
    let heights: Vec<_> = (0..12).map(|i| (i * i * 7 % 11) as f32).collect();
    let ground = Ground::new(size, samples, heights.clone()).unwrap();
    let places = (0..20).map(|i| dvec2(f64::from(i) * 1.75 - 17.0, f64::from(i * 7 % 20) * 0.5 - 4.75));
    let points: Vec<_> = places.map(|at| [at.x, ground.surface(at).height, at.y]).collect();
    json!({ "kind": "ground", "size": size, "samples": samples, "heights": heights, "points": points })
}

fn shortened(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => json!((number.as_f64().unwrap() * 1e6).round() / 1e6),
        Value::Array(items) => items.into_iter().map(shortened).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, field)| (name, shortened(field))).collect(),
        other => other,
    }
}
