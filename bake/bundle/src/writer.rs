//! Turns streams into buffer files and glTF, storing what is identical once.

use crate::Hash;
use crate::gltf::{self, Component, Document, extension};
use crate::limits::MAX_FILE_BYTES;
use crate::stream::{Geometry, Stream, Streams};
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

const VERTEX_TARGET: u32 = 34962;
const INDEX_TARGET: u32 = 34963;

/// Remembers which buffer file holds each stream.
#[derive(Clone, Default)]
pub struct Buffers {
    places: HashMap<Hash, (Arc<gltf::Buffer>, usize)>,
}

impl Buffers {
    /// Joins those of `streams` that no file holds yet, and has `save` store them and return the path.
    /// A new file begins before one would pass [`MAX_FILE_BYTES`].
    pub fn pack<'a, E>(
        &mut self,
        streams: impl IntoIterator<Item = &'a Stream>,
        save: impl FnMut(Vec<u8>) -> Result<String, E>,
    ) -> Result<(), E> {
        self.pack_within(MAX_FILE_BYTES, streams, save)
    }

    /// A stream that alone is over `limit` gets a file of its own, which [`crate::limits::check`] refuses.
    fn pack_within<'a, E>(
        &mut self,
        limit: usize,
        streams: impl IntoIterator<Item = &'a Stream>,
        mut save: impl FnMut(Vec<u8>) -> Result<String, E>,
    ) -> Result<(), E> {
        let mut file = OpenFile::default();
        for stream in streams {
            if self.places.contains_key(&stream.hash) || file.offsets.contains_key(&stream.hash) {
                continue;
            }
            let padded = stream.bytes.len().next_multiple_of(4);
            if file.bytes.len() + padded > limit {
                self.close(std::mem::take(&mut file), &mut save)?;
            }
            let offset = file.bytes.len();
            file.offsets.insert(stream.hash, offset);
            file.bytes.extend_from_slice(&stream.bytes);
            file.bytes.resize(offset + padded, 0);
        }
        self.close(file, save)
    }

    fn close<E>(
        &mut self,
        OpenFile { bytes, offsets }: OpenFile,
        save: impl FnOnce(Vec<u8>) -> Result<String, E>,
    ) -> Result<(), E> {
        if !bytes.is_empty() {
            let byte_length = bytes.len();
            let buffer =
                Arc::new(gltf::Buffer { byte_length, uri: Some(save(bytes)?), ..Default::default() });
            self.places.extend(offsets.into_iter().map(|(hash, offset)| (hash, (buffer.clone(), offset))));
        }
        Ok(())
    }
}

/// A buffer file that is being filled.
#[derive(Default)]
struct OpenFile {
    bytes: Vec<u8>,
    offsets: HashMap<Hash, usize>,
}

/// What an accessor is read as, which decides what glTF asks it to declare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Positions,
    Vertices,
    Indices,
    /// Instance attributes, and anything else that is not bound as a mesh's data.
    Other,
}

/// Builds one glTF file. Each method returns the index of an equal item if there is one already.
pub struct Writer<'a> {
    buffers: &'a Buffers,
    document: Document,
    accessors: HashMap<(Hash, Usage), usize>,
    /// By kind and JSON.
    known: HashMap<(&'static str, String), usize>,
    /// The buffer without data that decompressed views are said to lie in.
    fallback: Option<usize>,
    first_cover: Option<usize>,
    material_variants: Vec<String>,
    used: BTreeSet<String>,
    required: BTreeSet<&'static str>,
}

macro_rules! intern {
    ($writer:ident.$list:ident, $item:expr) => {
        intern(&mut $writer.known, stringify!($list), &mut $writer.document.$list, $item)
    };
}

fn intern<T: Serialize>(
    known: &mut HashMap<(&'static str, String), usize>,
    kind: &'static str,
    list: &mut Vec<T>,
    item: T,
) -> usize {
    let json = serde_json::to_string(&item).expect("glTF serialises");
    *known.entry((kind, json)).or_insert_with(|| push(list, item))
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl<'a> Writer<'a> {
    /// Every stream given to the writer must have been packed into `buffers`.
    pub fn new(buffers: &'a Buffers) -> Self {
        let (accessors, known, material_variants, used, required) = Default::default();
        let document = Document::default();
        Self {
            buffers,
            document,
            accessors,
            known,
            fallback: None,
            first_cover: None,
            material_variants,
            used,
            required,
        }
    }

    pub fn accessor(&mut self, stream: &Stream, usage: Usage) -> usize {
        if let Some(&index) = self.accessors.get(&(stream.hash, usage)) {
            return index;
        }
        let extremes = stream.extremes.as_ref().filter(|_| usage == Usage::Positions);
        let [min, max] = [0, 1].map(|i| extremes.iter().flat_map(|e| &e[i]).map(|&c| c.into()).collect());
        let accessor = gltf::Accessor {
            buffer_view: Some(self.view(stream, usage)),
            component_type: stream.format.component,
            element: stream.format.element,
            normalized: stream.format.normalized,
            count: stream.count,
            min,
            max,
            ..Default::default()
        };
        let index = push(&mut self.document.accessors, accessor);
        self.accessors.insert((stream.hash, usage), index);
        index
    }

    fn view(&mut self, stream: &Stream, usage: Usage) -> usize {
        let (file, byte_offset) = &self.buffers.places[&stream.hash];
        let buffer = intern!(self.buffers, gltf::Buffer::clone(file));
        let mut view = gltf::BufferView {
            buffer,
            byte_offset: *byte_offset,
            byte_length: stream.decoded_size(),
            byte_stride: (stream.stride != stream.format.size()).then_some(stream.stride),
            target: match usage {
                Usage::Positions | Usage::Vertices => Some(VERTEX_TARGET),
                Usage::Indices => Some(INDEX_TARGET),
                Usage::Other => None,
            },
            extensions: gltf::ViewExtensions { meshopt: stream.meshopt(buffer, *byte_offset) },
        };
        if view.extensions.meshopt.is_some() {
            self.required.insert(extension::MESHOPT);
            let buffers = &mut self.document.buffers;
            view.buffer = *self.fallback.get_or_insert_with(|| {
                let extensions = gltf::BufferExtensions { meshopt: Some(gltf::Fallback { fallback: true }) };
                push(buffers, gltf::Buffer { extensions, ..Default::default() })
            });
            view.byte_offset = buffers[view.buffer].byte_length;
            buffers[view.buffer].byte_length += view.byte_length.next_multiple_of(4);
        }
        push(&mut self.document.buffer_views, view)
    }

    /// A primitive for [`Self::mesh`]. `alternatives` are its materials by `KHR_materials_variants` name.
    pub fn primitive(
        &mut self,
        geometry: &Geometry,
        material: usize,
        alternatives: &[(&str, usize)],
    ) -> gltf::Primitive {
        let mut primitive =
            gltf::Primitive { mode: geometry.mode, material: Some(material), ..Default::default() };
        for (name, stream) in &geometry.attributes {
            if stream.format.component == Component::I8 {
                self.required.insert(extension::QUANTIZATION);
            }
            let usage = if name == "POSITION" { Usage::Positions } else { Usage::Vertices };
            primitive.attributes.insert(name.clone(), self.accessor(stream, usage));
        }
        primitive.indices = Some(self.accessor(&geometry.indices, Usage::Indices));
        if !alternatives.is_empty() {
            let mapping = |&(name, material): &(&str, usize)| {
                let variant =
                    intern(&mut self.known, "variants", &mut self.material_variants, name.to_owned());
                json!({ "material": material, "variants": [variant] })
            };
            let mappings: Vec<_> = alternatives.iter().map(mapping).collect();
            primitive.extensions.insert(extension::MATERIAL_VARIANTS.into(), json!({ "mappings": mappings }));
        }
        primitive
    }

    pub fn mesh(&mut self, mesh: gltf::Mesh) -> usize {
        intern!(self.meshes, mesh)
    }

    /// `material`'s slots hold indices from [`Self::texture`].
    pub fn material(&mut self, material: gltf::Material) -> usize {
        self.used.extend(material.extensions.keys().cloned());
        self.used.extend(
            material.textures().into_iter().flat_map(|(_, info)| info.extensions).map(|(name, _)| name),
        );
        intern!(self.materials, material)
    }

    /// `uri` is a `.ktx2` or `.png` in the bundle.
    pub fn texture(&mut self, name: &str, uri: &str, sampler: &gltf::Sampler) -> usize {
        let is_ktx2 = uri.ends_with(".ktx2");
        let image = *self.known.entry(("images", uri.into())).or_insert_with(|| {
            let mime_type = Some(if is_ktx2 { "image/ktx2" } else { "image/png" }.into());
            let image =
                gltf::Image { name: Some(name.into()), uri: Some(uri.into()), mime_type, buffer_view: None };
            push(&mut self.document.images, image)
        });
        let mut texture =
            gltf::Texture { sampler: Some(intern!(self.samplers, sampler.clone())), ..Default::default() };
        if is_ktx2 {
            self.required.insert(extension::BASISU);
            texture.extensions.insert(extension::BASISU.into(), json!({ "source": image }));
        } else {
            texture.source = Some(image);
        }
        intern!(self.textures, texture)
    }

    /// Adds a root node to the default scene, instanced unless `instances` is empty.
    pub fn node(&mut self, mut node: gltf::Node, instances: &Streams) {
        if !instances.is_empty() {
            self.required.insert(extension::INSTANCING);
            let accessor = |(name, stream): (&String, _)| (name.clone(), self.accessor(stream, Usage::Other));
            node.extensions.instancing =
                Some(gltf::Instancing { attributes: instances.iter().map(accessor).collect() });
        }
        self.document.nodes.push(node);
    }

    /// The nodes from now on are the models of ground cover, which stock loaders must not show.
    pub fn begin_covers(&mut self) {
        self.first_cover = Some(self.document.nodes.len());
    }

    pub fn finish(mut self, generator: &str) -> Document {
        if !self.material_variants.is_empty() {
            let variants: Vec<_> =
                self.material_variants.iter().map(|name| json!({ "name": name })).collect();
            self.document
                .extensions
                .insert(extension::MATERIAL_VARIANTS.into(), json!({ "variants": variants }));
            self.used.insert(extension::MATERIAL_VARIANTS.into());
        }
        let extensions_required: Vec<_> = self.required.iter().map(|&name| name.to_owned()).collect();
        self.used.extend(extensions_required.iter().cloned());
        let (all, drawn) = (self.document.nodes.len(), self.first_cover.unwrap_or(self.document.nodes.len()));
        let scene = |name: Option<&str>, nodes: std::ops::Range<usize>| gltf::Scene {
            name: name.map(String::from),
            nodes: nodes.collect(),
            ..Default::default()
        };
        let covers = (drawn < all).then(|| scene(Some(crate::cover::SCENE), drawn..all));
        Document {
            asset: gltf::Asset {
                version: "2.0".into(),
                generator: Some(generator.into()),
                ..Default::default()
            },
            extensions_used: self.used.into_iter().collect(),
            extensions_required,
            scene: Some(0),
            scenes: [scene(None, 0..drawn)].into_iter().chain(covers).collect(),
            ..self.document
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::accessor::Data;
    use crate::stream::Encoding;
    use bytes::Bytes;

    #[test]
    fn a_new_file_begins_before_the_limit_and_every_stream_reads_back() {
        let values = [vec![1.0; 4], vec![2.0; 4], vec![3.0; 1], vec![1.0; 4], vec![4.0; 20], vec![5.0; 2]];
        let streams = values.each_ref().map(|values| Stream::floats(Encoding::Plain, values, 1));
        for (limit, sizes) in [(124, &[124][..]), (123, &[116, 8]), (32, &[32, 4, 80, 8])] {
            let (mut buffers, mut files) = (Buffers::default(), Vec::new());
            let save = |bytes| {
                files.push(Bytes::from(bytes));
                Ok::<_, ()>(files.len().to_string())
            };
            buffers.pack_within(limit, &streams, save).unwrap();
            assert_eq!(files.iter().map(Bytes::len).collect::<Vec<_>>(), sizes);

            let mut writer = Writer::new(&buffers);
            let accessors = streams.each_ref().map(|stream| writer.accessor(stream, Usage::Other));
            let document = writer.finish("test");
            let data = Data::new(&document, files);
            assert_eq!(accessors.map(|accessor| data.floats(accessor).unwrap()), values);
        }
    }
}
