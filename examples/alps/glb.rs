//! Writes a pack as a GLB: one named root node per variant, standing in a row.

use bake_bundle::gltf::{self, AlphaMode, Component, Element, TextureInfo, Wrap};
use bytemuck::{Pod, cast_slice};
use glam::Vec3;

use crate::encode;
use crate::mesh::Mesh;
use crate::pack::{Look, Material, Pack};
use crate::paint::to_bytes;

const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

/// The free ground between neighbours in the row, in metres.
const GAP: f32 = 2.0;

#[derive(Default)]
struct Writer {
    document: gltf::Document,
    buffer: Vec<u8>,
}

/// Appends `item` and returns its index.
fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

pub fn write(pack: &Pack) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.document.materials = pack.materials.iter().map(|material| writer.material(material)).collect();
    let mut row_end = 0.0;
    for variant in &pack.variants {
        let vertices = variant.parts.iter().flat_map(|part| &part.vertices);
        let reach = vertices.map(|vertex| vertex.position.x.abs()).fold(0.0, f32::max).ceil();
        let primitives = variant.parts.iter().zip(0..).map(|(part, index)| writer.primitive(part, index));
        let name = Some(variant.name.clone());
        let mesh = gltf::Mesh { name: name.clone(), primitives: primitives.collect(), ..Default::default() };
        let mesh = Some(push(&mut writer.document.meshes, mesh));
        let translation = Some([f64::from(row_end + reach), 0.0, 0.0]);
        writer.document.nodes.push(gltf::Node { name, mesh, translation, ..Default::default() });
        row_end += 2.0 * reach + GAP;
    }
    writer.finish()
}

impl Writer {
    fn finish(self) -> Vec<u8> {
        let document = gltf::Document {
            asset: gltf::Asset {
                version: "2.0".into(),
                generator: Some("bake's Alps generator".into()),
                copyright: Some("The bake authors, CC0-1.0".into()),
                ..Default::default()
            },
            scene: Some(0),
            scenes: vec![gltf::Scene {
                nodes: (0..self.document.nodes.len()).collect(),
                ..Default::default()
            }],
            buffers: vec![gltf::Buffer { byte_length: self.buffer.len(), ..Default::default() }],
            ..self.document
        };
        bake_bundle::glb::pack(&serde_json::to_vec(&document).expect("glTF is JSON"), &self.buffer)
    }

    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let byte_offset = self.buffer.len().next_multiple_of(4);
        self.buffer.resize(byte_offset, 0);
        self.buffer.extend(bytes);
        let view = gltf::BufferView { byte_offset, byte_length: bytes.len(), target, ..Default::default() };
        push(&mut self.document.buffer_views, view)
    }

    fn accessor<T: Pod>(&mut self, values: &[T], component_type: Component, target: u32) -> usize {
        let accessor = gltf::Accessor {
            buffer_view: Some(self.view(cast_slice(values), Some(target))),
            component_type,
            normalized: component_type == Component::U8,
            count: values.len(),
            element: Element::of_width(size_of::<T>() / component_type.size()),
            ..Default::default()
        };
        push(&mut self.document.accessors, accessor)
    }

    fn attribute<T: Pod>(&mut self, values: impl Iterator<Item = T>, component_type: Component) -> usize {
        self.accessor(&values.collect::<Vec<_>>(), component_type, VERTEX_BUFFER)
    }

    fn primitive(&mut self, mesh: &Mesh, material: usize) -> gltf::Primitive {
        let vertices = || mesh.vertices.iter();
        let positions = || vertices().map(|vertex| vertex.position);
        let position = self.attribute(positions(), Component::F32);
        let corner = |pick: fn(Vec3, Vec3) -> Vec3| {
            positions().reduce(pick).expect("a part has vertices").as_dvec3().to_array().to_vec()
        };
        let accessor = &mut self.document.accessors[position];
        (accessor.min, accessor.max) = (corner(Vec3::min), corner(Vec3::max));

        let colours = vertices().map(|vertex| to_bytes(vertex.colour)).map(|[r, g, b]| [r, g, b, u8::MAX]);
        let attributes = [
            ("POSITION", position),
            ("NORMAL", self.attribute(vertices().map(|vertex| vertex.normal), Component::F32)),
            ("TEXCOORD_0", self.attribute(vertices().map(|vertex| vertex.uv), Component::F32)),
            ("COLOR_0", self.attribute(colours, Component::U8)),
        ];
        gltf::Primitive {
            attributes: attributes.map(|(name, accessor)| (name.into(), accessor)).into(),
            indices: Some(self.accessor(mesh.triangles.as_flattened(), Component::U16, INDEX_BUFFER)),
            material: Some(material),
            ..Default::default()
        }
    }

    fn texture(&mut self, name: String, file: &[u8], mime_type: &str, wrap: Wrap) -> Option<TextureInfo> {
        let (buffer_view, mime_type) = (Some(self.view(file, None)), Some(mime_type.into()));
        let image = gltf::Image { name: Some(name), buffer_view, mime_type, uri: None };
        let sampler = gltf::Sampler { wrap_s: wrap, wrap_t: wrap, ..Default::default() };
        let texture = gltf::Texture {
            source: Some(push(&mut self.document.images, image)),
            sampler: Some(push(&mut self.document.samplers, sampler)),
            ..Default::default()
        };
        Some(TextureInfo { index: push(&mut self.document.textures, texture), ..Default::default() })
    }

    fn material(&mut self, Material { name, look }: &Material) -> gltf::Material {
        let pbr = gltf::Pbr { metallic_factor: Some(0.0), roughness_factor: Some(0.9), ..Default::default() };
        let mut material = gltf::Material { name: Some(name.to_string()), pbr, ..Default::default() };
        match look {
            Look::Opaque(surface) => {
                let mut tile =
                    |name, picture| self.texture(name, &encode::jpeg(picture), "image/jpeg", Wrap::Repeat);
                material.pbr.base_color_texture = tile(name.to_string(), &surface.colour);
                material.normal_texture = tile(format!("{name} normals"), &surface.normals);
            }
            Look::Cutout { picture, double_sided } => {
                let file = encode::png(picture.clone());
                material.pbr.base_color_texture =
                    self.texture(name.to_string(), &file, "image/png", Wrap::Clamp);
                material.alpha_mode = AlphaMode::Mask;
                material.double_sided = *double_sided;
            }
        }
        material
    }
}
