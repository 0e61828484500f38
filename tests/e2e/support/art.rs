//! Small art, made in code.

use super::Project;
use bake_bundle::glb;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

/// A glTF under construction. `json` is open to any change.
pub struct Gltf {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [] }] }), bin: Vec::new() }
    }

    /// Appends to a top-level array such as `"materials"`, and returns the index.
    pub fn push(&mut self, array: &str, item: Value) -> usize {
        let items =
            self.json.as_object_mut().unwrap().entry(array).or_insert(json!([])).as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    /// Adds a node to the scene.
    pub fn root(&mut self, node: Value) -> usize {
        let index = self.push("nodes", node);
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(values.as_flattened()));
        let extreme = |pick: fn(f32, f32) -> f32| {
            (0..N).map(|i| values.iter().map(|v| v[i]).reduce(pick)).collect::<Vec<_>>()
        };
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        let (min, max) = (extreme(f32::min), extreme(f32::max));
        let accessor = json!({ "bufferView": view, "componentType": 5126, "count": values.len(), "type": kind, "min": min, "max": max });
        self.push("accessors", accessor)
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let view = self.view(bytemuck::cast_slice(indices));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5125, "count": indices.len(), "type": "SCALAR" }),
        )
    }

    /// A primitive of quads, each given counter-clockwise from its bottom left and showing a whole texture.
    pub fn quads(&mut self, quads: &[[[f32; 3]; 4]], material: usize) -> Value {
        let normal = |[a, b, c, _]: &[[f32; 3]; 4]| {
            let [a, b, c] = [a, b, c].map(|&corner| glam::Vec3::from(corner));
            [(b - a).cross(c - a).normalize().to_array(); 4]
        };
        let normals: Vec<_> = quads.iter().flat_map(normal).collect();
        let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].repeat(quads.len());
        let indices: Vec<_> =
            (0..quads.len() as u32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|i| 4 * quad + i)).collect();
        let [positions, normals, uvs] =
            [self.floats(quads.as_flattened()), self.floats(&normals), self.floats(&uvs)];
        let attributes = json!({ "POSITION": positions, "NORMAL": normals, "TEXCOORD_0": uvs });
        json!({ "attributes": attributes, "indices": self.indices(&indices), "material": material })
    }

    /// Gives each vertex of a primitive of the first mesh the value of an attribute, from its position.
    pub fn set<const N: usize>(
        &mut self,
        primitive: usize,
        name: &str,
        value: impl Fn([f32; 3]) -> [f32; N],
    ) {
        let index = |value: &Value| value.as_u64().unwrap() as usize;
        let accessor = index(&self.json["meshes"][0]["primitives"][primitive]["attributes"]["POSITION"]);
        let view = &self.json["bufferViews"][index(&self.json["accessors"][accessor]["bufferView"])];
        let bytes = &self.bin[index(&view["byteOffset"])..][..index(&view["byteLength"])];
        let values: Vec<_> = bytemuck::pod_collect_to_vec(bytes).into_iter().map(value).collect();
        self.json["meshes"][0]["primitives"][primitive]["attributes"][name] = self.floats(&values).into();
    }

    /// A texture whose image is the file at `uri`.
    pub fn texture(&mut self, uri: &str) -> usize {
        let image = self.push("images", json!({ "uri": uri }));
        self.push("textures", json!({ "source": image }))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        if !self.bin.is_empty() {
            json["buffers"] = json!([{ "byteLength": self.bin.len() }]);
        }
        glb::pack(json.to_string().as_bytes(), &self.bin)
    }
}

/// The four sides of an upright box that stands on the origin.
pub fn pillar(radius: f32, height: f32) -> [[[f32; 3]; 4]; 4] {
    let corners = [[-radius, radius], [radius, radius], [radius, -radius], [-radius, -radius]];
    std::array::from_fn(|side| {
        let ([x0, z0], [x1, z1]) = (corners[side], corners[(side + 1) % 4]);
        [[x0, 0.0, z0], [x1, 0.0, z1], [x1, height, z1], [x0, height, z0]]
    })
}

/// One node with an opaque `Bark` trunk 0.4 m wide and two crossed `Leaves` cards, which show `leaves_uri`.
pub fn tree(name: &str, height: f32, leaves_uri: &str) -> Gltf {
    let mut gltf = Gltf::new();
    let bark = json!({ "baseColorFactor": [0.3, 0.2, 0.1, 1.0], "metallicFactor": 0 });
    let bark = gltf.push("materials", json!({ "name": "Bark", "pbrMetallicRoughness": bark }));
    let leaves = json!({ "baseColorTexture": { "index": gltf.texture(leaves_uri) }, "metallicFactor": 0 });
    let leaves =
        json!({ "name": "Leaves", "pbrMetallicRoughness": leaves, "alphaMode": "MASK", "doubleSided": true });
    let leaves = gltf.push("materials", leaves);
    let (r, low) = (height * 0.3, height * 0.4);
    let card = |x: f32, z: f32| [[-x, low, -z], [x, low, z], [x, height, z], [-x, height, -z]];
    let primitives =
        [gltf.quads(&pillar(0.2, height * 0.6), bark), gltf.quads(&[card(r, 0.0), card(0.0, r)], leaves)];
    let mesh = gltf.push("meshes", json!({ "primitives": primitives }));
    gltf.root(json!({ "name": name, "mesh": mesh }));
    gltf
}

pub fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    bake_texture::encode_png(&RgbaImage::from_fn(width, height, |x, y| Rgba(texel(x, y))))
}

/// A green disc on nothing. Each `shade` gives another picture.
pub fn leaves(size: u32, shade: u8) -> Vec<u8> {
    let is_inside = |x: u32, y: u32| {
        (2 * x + 1).abs_diff(size).pow(2) + (2 * y + 1).abs_diff(size).pow(2) < size * size * 3 / 4
    };
    png(size, size, |x, y| if is_inside(x, y) { [shade, 120 + (x * y % 64) as u8, 40, 255] } else { [0; 4] })
}

/// The manifest of [`forest`].
pub const FOREST: &str = r#"
seed = 7

[pack.trees]
source = "ArtSource/trees/*.glb"
licence = "CC0-1.0"

[wind]

[layer.wood]
variants = ["trees/*"]
count = { high = 40, low = 10 }
radius = 50
spacing = 2

[layer.copse]
variants = ["trees/Oak"]
count = 5
center = [90, 0]
radius = 10
"#;

/// A project whose manifest `forest` scatters an `Oak` and an `Ash`, each with a picture of its own.
pub fn forest() -> Project {
    let project = Project::new();
    project.manifest("forest", FOREST);
    for (name, file, height, shade) in [("Oak", "oak", 8.0, 20), ("Ash", "ash", 6.0, 90)] {
        project
            .write(&format!("ArtSource/trees/{name}.glb"), tree(name, height, &format!("{file}.png")).glb());
        project.write(&format!("ArtSource/trees/{file}.png"), leaves(32, shade));
    }
    project
}

/// A project whose manifest `p` has the one pack `p`: `gltf` as `ArtSource/model.glb`, with further `settings`.
pub fn pack(gltf: &Gltf, settings: &str) -> Project {
    let project = Project::new();
    project.write("ArtSource/model.glb", gltf.glb()).write("ArtSource/leaves.png", leaves(8, 0));
    project.manifest("p", &format!("[pack.p]\nsource = 'ArtSource/model.glb'\n{settings}"));
    project
}
