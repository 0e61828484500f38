//! A project with hills, trees and rocks, and ways to read a landscape back.

use super::{Project, art};
use bake_bundle::Bundle;
use bake_bundle::reader::{Batch, Instance, Scene};
use glam::{DVec2, Vec3Swizzles};
use serde_json::json;

/// The packs and the atlas of [`project`].
pub const ART: &str = r#"
[output]
textures = "png"
[pack.trees]
source = "ArtSource/trees/*.glb"
[pack.rocks]
source = "ArtSource/rocks.glb"
[atlas.far]
source = "ArtSource/far.png"
grid = [4, 1]
variants = ["A", "B"]
height = 12
"#;

/// 400 m of hills, up to 60 m high.
pub const HILLS: &str = "[terrain]\nsource = 'ArtSource/hills.r16'\nsize = [400, 400]\nheight = [0, 60]\n";

/// The samples of the hills, 33 to a side.
pub fn hills() -> Vec<u16> {
    let height =
        |x: u32, z: u32| 0.5 + 0.3 * libm::sinf(x as f32 * 0.4) + 0.2 * libm::cosf((z * x) as f32 * 0.03);
    (0..33 * 33).map(|i| (height(i % 33, i / 33) * 255.0) as u16 * 257).collect()
}

/// Has `trees/Oak` (8 m), `trees/Ash` (6 m), `rocks/Boulder` (2 m), `rocks/Pebble` (0.2 m), `far/A` and `far/B`.
pub fn project() -> Project {
    let project = Project::new();
    for (name, height) in [("Oak", 8.0), ("Ash", 6.0)] {
        project.write(&format!("ArtSource/trees/{name}.glb"), art::tree(name, height, "leaves.png").glb());
    }
    let mut rocks = art::Gltf::new();
    let stone = rocks.push("materials", json!({ "name": "Stone" }));
    for (name, size, x) in [("Boulder", 2.0, 0.0), ("Pebble", 0.2, 10.0)] {
        let primitive = rocks.quads(&art::pillar(size / 2.0, size), stone);
        let mesh = rocks.push("meshes", json!({ "primitives": [primitive] }));
        rocks.root(json!({ "name": name, "mesh": mesh, "translation": [x, 0, 0] }));
    }
    let fir =
        |x: u32, y: u32| if (x % 16).abs_diff(8) * 5 < y + 3 * (x / 16) { [20, 90, 30, 255] } else { [0; 4] };
    project
        .write("ArtSource/trees/leaves.png", art::leaves(16, 20))
        .write("ArtSource/rocks.glb", rocks.glb())
        .write("ArtSource/far.png", art::png(64, 32, fir))
        .write("ArtSource/hills.r16", bytemuck::cast_slice(&hills()));
    project
}

/// Writes the manifest `land`: [`ART`] and `tables`.
pub fn manifest<'a>(project: &'a Project, tables: &str) -> &'a Project {
    project.manifest("land", &format!("{ART}{tables}"))
}

/// Bakes `tables` in a fresh [`project`], and decodes every tier, the richest first.
pub fn tiers(tables: &str) -> Vec<Scene> {
    scenes(&manifest(&project(), tables).bake("land"))
}

pub fn scenes(bundle: &Bundle) -> Vec<Scene> {
    bundle.index.tiers.iter().map(|tier| bundle.scene(tier).unwrap()).collect()
}

pub fn batches<'a>(scene: &'a Scene, layer: &'a str) -> impl Iterator<Item = &'a Batch> {
    scene.batches.iter().filter(move |batch| batch.extras.layer == layer)
}

pub fn instances(scene: &Scene, layer: &str) -> Vec<Instance> {
    batches(scene, layer).flat_map(|batch| batch.instances.clone()).collect()
}

/// X and Z of every plant of a layer, far billboards included.
pub fn places(scene: &Scene, layer: &str) -> Vec<DVec2> {
    let of = |batch: &Batch| -> Vec<DVec2> {
        let corners = scene.meshes[batch.mesh].primitives[0].positions().iter();
        match batch.extras.billboards {
            Some(_) => corners.step_by(4).map(|&pivot| batch.instances[0].place(pivot).xz()).collect(),
            None => batch.instances.iter().map(|instance| instance.pivot.xz()).collect(),
        }
    };
    batches(scene, layer).flat_map(of).collect()
}

pub fn nearest(to: DVec2, places: &[DVec2]) -> f64 {
    places.iter().map(|place| place.distance(to)).fold(f64::INFINITY, f64::min)
}

/// Writes a terrain 256 m wide with squares of 2 m, whose `height` is from 0 to 64 m, and gives its table.
pub fn sculpted(project: &Project, height: impl Fn(DVec2) -> f64) -> &'static str {
    let place = |i: u32| 2.0 * DVec2::new((i % 129).into(), (i / 129).into()) - 128.0;
    let shades = Vec::from_iter((0..129 * 129).map(|i| (height(place(i)) / 64.0 * 65535.0) as u16));
    project.write("ArtSource/sculpted.r16", bytemuck::cast_slice(&shades));
    "[terrain]\nsource = 'ArtSource/sculpted.r16'\nsize = [256, 256]\nheight = [0, 64]\n"
}
