//! Skies in weather, and pieces of drifts.

use bake_bundle::drift::{Anchor, Coat, Crown, Drift, Motion, Pose, breeze};
use bake_bundle::light::Light;
use bake_bundle::reader::Instance;
use bake_bundle::sky::Sky;
use bake_bundle::wind::{Moment, Weather};
use glam::{Quat, Vec3, dvec3, vec3};
use serde_json::{Value, json};

pub fn skies() -> impl Iterator<Item = Value> {
    let clear = Sky { stars: 0.5, ..Sky::PLAIN };
    Weather::NAMED.into_iter().map(move |(_, weather)| {
        let sky = clear.in_weather(weather);
        json!({ "kind": "sky", "clear": clear, "weather": weather, "sky": sky, "relative": sky.light.relative_to(&Light::DAY) })
    })
}

pub fn pieces() -> impl Iterator<Item = Value> {
    (0..12u32).map(|case| {
        let (step, pose) = (case as f32, [Pose::Tumbling, Pose::Floating, Pose::Facing][case as usize % 3]);
        let drift = Drift {
            seed: 4_000_000_000 + case,
            count: 64,
            layer: None,
            crowns: Default::default(),
            anchors: Vec::new(),
            draw_distance: 50.0,
            motion: Motion { pose, size: 0.5, speed: 0.75, carry: 9.0, flutter: 0.5 },
            paint: Coat::default(),
            bounds: [Vec3::ZERO; 2],
        };
        let plant = Instance {
            pivot: dvec3(30.125 - 7.0 * f64::from(case), 4.0, 11.0 * f64::from(case) - 50.375),
            rotation: Quat::from_rotation_z(0.125 + 0.03125 * step),
            scale: vec3(1.0 + 0.5 * step, 1.25, 1.0),
            ..Instance::IDENTITY
        };
        let crown = Crown { height: 6.0, radius: 2.5, depth: 1.5 };
        let anchor: Anchor = crown.on(&plant);
        let moment = Moment { time: 13.25 * step - 20.0, strength: 0.25 * step, weather: Weather::NAMED[case as usize % 5].1 };
        let (number, eye) = (5 * case, vec3(3.0, 9.0, 20.0));
        let piece = drift.piece(&anchor, number, moment.time, breeze(Some(super::WIND), moment), eye);
        json!({
            "kind": "piece", "seed": drift.seed, "motion": drift.motion, "crown": crown, "anchor": anchor, "number": number,
            "plant": (plant.pivot, plant.rotation, plant.scale), "time": moment.time, "strength": moment.strength,
            "weather": moment.weather, "eye": eye, "piece": piece,
        })
    })
}
