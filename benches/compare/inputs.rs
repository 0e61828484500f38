//! Seeded art of any size.

use crate::support::art::{self, Gltf};
use glam::{Quat, Vec3, vec3};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::{Value, json};
use std::f32::consts::{PI, TAU};

/// The order of a mesh's triangles.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// As a modelling program writes a grid.
    Rows,
    /// The worst case for ordering them.
    Shuffled,
}

/// A primitive: a lumpy rock of `2 * around * rings` triangles, with normals and UVs.
fn rock(gltf: &mut Gltf, seed: u64, [around, rings]: [u32; 2], order: Order) -> Value {
    let mut random = Pcg32::seed_from_u64(seed);
    let lumps: [Vec3; 4] =
        std::array::from_fn(|i| (Vec3::from(random.random::<[f32; 3]>()) - 0.5) * (4 << i) as f32);
    let point = |u: f32, v: f32| {
        let direction =
            vec3((u * TAU).sin() * (v * PI).sin(), (v * PI).cos(), (u * TAU).cos() * (v * PI).sin());
        let radius =
            1.0 + lumps.iter().map(|lump| lump.dot(direction).sin() * 0.3 / lump.length()).sum::<f32>();
        direction * radius + Vec3::Y
    };
    let uv = |x: u32, y: u32| [x as f32 / around as f32, 0.02 + 0.96 * y as f32 / rings as f32];
    let uvs: Vec<_> = (0..=rings).flat_map(|y| (0..=around).map(move |x| uv(x, y))).collect();
    let normal = |&[u, v]: &[f32; 2]| {
        (point(u, v + 1e-3) - point(u, v)).cross(point(u + 1e-3, v) - point(u, v)).normalize().to_array()
    };
    let positions: Vec<_> = uvs.iter().map(|&[u, v]| point(u, v).to_array()).collect();
    let normals: Vec<_> = uvs.iter().map(normal).collect();
    let square = |i: u32| [0, around + 1, 1, 1, around + 1, around + 2].map(|offset| i + i / around + offset);
    let mut indices: Vec<_> = (0..around * rings).flat_map(square).collect();
    if order == Order::Shuffled {
        indices.as_chunks_mut::<3>().0.shuffle(&mut random);
    }
    let attributes = json!({ "POSITION": gltf.floats(&positions), "NORMAL": gltf.floats(&normals), "TEXCOORD_0": gltf.floats(&uvs) });
    json!({ "attributes": attributes, "indices": gltf.indices(&indices), "material": 0 })
}

/// `nodes` rocks on a field, over `meshes` shapes of about `triangles` each, with one 4-texel texture:
/// gltfpack drops the UVs that no texture uses.
pub fn rocks(seed: u64, meshes: usize, triangles: u32, nodes: usize, order: Order) -> Gltf {
    let (mut gltf, mut random) = (Gltf::new(), Pcg32::seed_from_u64(seed));
    let view = gltf.view(&photo(seed, 4));
    let image = gltf.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
    let texture = gltf.push("textures", json!({ "source": image }));
    gltf.push(
        "materials",
        json!({ "name": "Stone", "pbrMetallicRoughness": { "baseColorTexture": { "index": texture } } }),
    );
    // Each has a grid of its own, or bake would store their indices and UVs once.
    for around in (triangles.isqrt() / 2..).take(meshes) {
        let primitive = rock(&mut gltf, random.random(), [around, triangles / 2 / around], order);
        gltf.push("meshes", json!({ "primitives": [primitive] }));
    }
    let columns = nodes.isqrt();
    for i in 0..nodes {
        let [x, z, yaw, scale]: [f32; 4] = random.random();
        let translation = [(i % columns) as f32 * 6.0 + x, 0.0, (i / columns) as f32 * 6.0 + z];
        let mut node =
            json!({ "name": format!("Rock_{seed}_{i}"), "mesh": i % meshes, "translation": translation });
        if nodes > meshes {
            node["rotation"] = json!(Quat::from_rotation_y(yaw * TAU));
            node["scale"] = json!(Vec3::splat(0.8 + 0.5 * scale));
        }
        gltf.root(node);
    }
    gltf
}

/// One rock that shows each of the pictures at `uris`.
pub fn gallery(uris: &[String]) -> Gltf {
    let mut gltf = Gltf::new();
    for (i, uri) in uris.iter().enumerate() {
        let pbr = json!({ "baseColorTexture": { "index": gltf.texture(uri) } });
        let mut primitive = rock(&mut gltf, i as u64, [8, 4], Order::Rows);
        primitive["material"] =
            gltf.push("materials", json!({ "name": uri, "pbrMetallicRoughness": pbr })).into();
        let mesh = gltf.push("meshes", json!({ "primitives": [primitive] }));
        gltf.root(json!({ "name": format!("Rock_{i}"), "mesh": mesh, "translation": [5 * i, 0, 0] }));
    }
    gltf
}

/// A PNG with detail at every scale, down to grain, as a scan of bark or rock has.
pub fn photo(seed: u64, size: u32) -> Vec<u8> {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut noise = image::RgbImage::from_pixel(2, 2, [120, 105, 80].into());
    while noise.width() < size {
        noise = image::imageops::resize(
            &noise,
            noise.width() * 2,
            noise.width() * 2,
            image::imageops::FilterType::Triangle,
        );
        let amount = (64 / noise.width().ilog2()).min(24) as i8;
        for texel in noise.pixels_mut() {
            let [light, hue] = [amount, amount / 4].map(|most| random.random_range(-most..=most));
            texel.0 = [0, 1, 2].map(|c| texel[c].saturating_add_signed(light + hue * (c as i8 - 1)));
        }
    }
    bake_texture::encode_png(&image::DynamicImage::from(noise).into_rgba8())
}

/// A tree of `triangles`, a fifth of them in its trunk and the rest in cards that show `leaves.png`.
pub fn leafy_tree(triangles: u32) -> Gltf {
    let (mut gltf, mut random) = (art::tree("Tree", 8.0, "leaves.png"), Pcg32::seed_from_u64(1));
    let cards = triangles * 2 / 5;
    let half = 14.0 / (cards as f32).sqrt();
    let card = |_| {
        let turn = Quat::from_array(random.random::<[f32; 4]>().map(|c| c - 0.5)).normalize();
        let middle = vec3(0.0, 4.5, 0.0) + turn * Vec3::Z * 3.0 * random.random::<f32>().cbrt();
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| (middle + turn * vec3(x, y, 0.0) * half).to_array())
    };
    let cards: Vec<_> = (0..cards).map(card).collect();
    let rings = (triangles / 20).isqrt();
    gltf.json["meshes"][0]["primitives"] =
        json!([rock(&mut gltf, 1, [2 * rings, rings], Order::Rows), gltf.quads(&cards, 1)]);
    gltf
}
