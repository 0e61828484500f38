//! Checks and decodes one glTF of a bundle.

use super::{
    Attribute, Batch, BatchKind, Bundle, Error, Instance, Material, Mesh, Primitive, Scene, Texture,
};
use crate::accessor::{AttributeLayout, Data, Format};
use crate::billboard::TREE_ATTRIBUTE;
use crate::extras::{self, Keyword, MaterialExtras, NodeExtras};
use crate::gltf::{self, Attributes, Document, Mode};
use crate::ground::Ground;
use crate::index::GroundGrid;
use crate::wind::WEIGHTS_ATTRIBUTE;
use crate::{Malformed, item, limits, water};
use bytes::Bytes;
use glam::{DQuat, DVec3, Quat, Vec3};
use std::collections::BTreeMap;

const _: () = assert!(size_of::<Instance>() <= limits::INSTANCE_BYTES);

macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(Malformed(format!($($cause)+)));
        }
    };
}

pub fn scene(bundle: &Bundle, file: &str, ground: Option<GroundGrid>) -> Result<(Scene, Vec<Error>), Error> {
    let in_file = |cause| bundle.error(file, cause);
    let document = bundle.document(file)?;
    limits::check(&document).map_err(in_file)?;
    // The limits went by each buffer's stated length, so its file is held to that.
    let load = |buffer: &gltf::Buffer| {
        let bytes =
            buffer.uri.as_ref().map(|uri| bundle.read_at_most(uri, buffer.byte_length, &Default::default()));
        Ok(Bytes::from(bytes.transpose()?.unwrap_or_default()))
    };
    let data = Data::new(&document, document.buffers.iter().map(load).collect::<Result<_, _>>()?);
    let mut decoder = Decoder { document: &document, data, scene: Scene::default(), meshes: BTreeMap::new() };
    let nodes = decoder.shared(ground).map_err(in_file)?;

    let mut faults = Vec::new();
    for (index, node) in nodes {
        let name = node.name.clone().unwrap_or_else(|| index.to_string());
        match decoder.batch(&name, node) {
            Ok(batch) => decoder.scene.batches.push(batch),
            Err(cause) => faults.push(Error { node: Some(name), ..in_file(cause) }),
        }
    }
    Ok((decoder.scene, faults))
}

struct Decoder<'a> {
    document: &'a Document,
    data: Data<'a>,
    scene: Scene,
    /// The meshes tried so far. The limits count each once, so not even a damaged one is decoded again.
    meshes: BTreeMap<usize, Result<(), Malformed>>,
}

impl<'a> Decoder<'a> {
    /// Decodes what belongs to no single node, and returns the nodes to draw.
    fn shared(&mut self, ground: Option<GroundGrid>) -> Result<BTreeMap<usize, &'a gltf::Node>, Malformed> {
        let document = self.document;
        self.scene.meshes = vec![Mesh::default(); document.meshes.len()];
        self.scene.textures = document.textures.iter().map(|t| self.texture(t)).collect::<Result<_, _>>()?;
        self.scene.materials =
            document.materials.iter().map(|m| self.material(m)).collect::<Result<_, _>>()?;
        if let Some(GroundGrid { size, samples, heights }) = ground {
            let accessor = item(&document.accessors, heights, "accessor")?;
            ensure!(limits::can_be_heights(accessor), "the ground's heights are not single floats");
            self.scene.ground = Some(Ground::new(size, samples, self.attribute("heights", heights)?.values)?);
        }
        // A bundle with nothing to draw has no scene.
        let Some(scene) = document.scene else { return Ok(BTreeMap::new()) };
        let roots = &item(&document.scenes, scene, "scene")?.nodes;
        let covers =
            document.scenes.iter().filter(|scene| scene.name.as_deref() == Some(crate::cover::SCENE));
        let roots = roots.iter().chain(covers.flat_map(|scene| &scene.nodes));
        roots.map(|&index| Ok((index, item(&document.nodes, index, "node")?))).collect()
    }

    fn texture(&self, texture: &gltf::Texture) -> Result<Texture, Malformed> {
        let image = texture.image().map(|index| item(&self.document.images, index, "image")).transpose()?;
        let uri = image.and_then(|image| image.uri.clone());
        let sampler = texture.sampler.map(|index| item(&self.document.samplers, index, "sampler"));
        Ok(Texture {
            uri: uri.ok_or(Malformed("a texture has no image file".into()))?,
            sampler: sampler.transpose()?.cloned().unwrap_or_default(),
        })
    }

    fn material(&self, material: &gltf::Material) -> Result<Material, Malformed> {
        let name = material.name.clone().unwrap_or_default();
        let in_material = |cause| Malformed(format!("material `{name}`: {cause}"));
        for (_, slot) in material.textures() {
            item(&self.document.textures, slot.index, "texture").map_err(in_material)?;
        }
        let extras: MaterialExtras = extras::read(&material.extras).map_err(in_material)?;
        let fits = extras.impostor.as_ref().zip(extras.views).map(|(impostor, views)| impostor.fits(&views));
        if fits == Some(false) || fits.is_some() != extras.keywords.has(Keyword::IMPOSTOR) {
            return Err(in_material(Malformed("its impostor's views do not fit its grid of pages".into())));
        }
        if extras.keywords.has(Keyword::WATER) && !extras.water.is_some_and(|water| water.is_sound()) {
            return Err(in_material(Malformed("it has `WATER`, but no sound `water`".into())));
        }
        match &extras.paint {
            Some(paint) => paint.check().map_err(in_material)?,
            None if extras.keywords.has(Keyword::PAINTED) => {
                return Err(in_material(Malformed("it has no `paint`".into())));
            }
            None => {}
        }
        Ok(Material { name, gltf: material.clone(), extras })
    }

    fn batch(&mut self, name: &str, node: &gltf::Node) -> Result<Batch, Malformed> {
        ensure!(node.children.is_empty() && node.matrix.is_none(), "it has children or a matrix");
        let mesh = node.mesh.ok_or(Malformed("it has no mesh".into()))?;
        let extras: NodeExtras = extras::read(&node.extras)?;
        ensure!(extras.bounds.is_finite(), "its bounds are not finite");
        let distances = || extras.lods.iter().map(|lod| lod.distance);
        ensure!(distances().all(f32::is_finite) && distances().is_sorted(), "its LODs are not nearest first");

        let own = Instance {
            pivot: node.translation.map_or(DVec3::ZERO, DVec3::from),
            rotation: unit(node.rotation.map_or(Quat::IDENTITY, |q| DQuat::from_array(q).as_quat()))?,
            scale: node.scale.map_or(Vec3::ONE, |scale| DVec3::from(scale).as_vec3()),
            tint: extras.tint.map_or(Vec3::ONE, Vec3::from),
        };
        let numbers = [own.pivot.as_vec3(), own.scale, own.tint];
        ensure!(numbers.iter().all(|v| v.is_finite()), "its transform or tint is not finite");
        let (instances, instance_layout) = match &node.extensions.instancing {
            Some(instancing) => self.instances(own, &instancing.attributes)?,
            None => (vec![own], AttributeLayout::new()),
        };
        let batch = Batch {
            name: name.into(),
            kind: BatchKind::of(&extras),
            extras,
            mesh,
            instances,
            instance_layout,
        };
        batch.meshes().try_for_each(|index| self.mesh(index))?;
        Ok(batch)
    }

    fn instances(
        &self,
        own: Instance,
        from: &Attributes,
    ) -> Result<(Vec<Instance>, AttributeLayout), Malformed> {
        let only_moved = own.rotation == Quat::IDENTITY && own.scale == Vec3::ONE;
        ensure!(only_moved, "it is instanced, and also rotated or scaled");
        let (attributes, count) = self.attributes(from, "TRANSLATION")?;
        let mut instances = vec![own; count];
        for (name, Attribute { format, values }) in &attributes {
            let set: fn(&mut Instance, &[f32]) = match name.as_str() {
                "TRANSLATION" => |instance, v| instance.pivot += Vec3::from_slice(v).as_dvec3(),
                "ROTATION" => |instance, v| instance.rotation = Quat::from_slice(v),
                "SCALE" => |instance, v| instance.scale = Vec3::from_slice(v),
                "_COLOR_0" => |instance, v| instance.tint = Vec3::from_slice(v),
                _ => continue,
            };
            let elements = values.chunks_exact(format.element.width());
            instances.iter_mut().zip(elements).for_each(|(instance, element)| set(instance, element));
        }
        for instance in &mut instances {
            instance.rotation = unit(instance.rotation)?;
        }
        Ok((instances, attributes.into_iter().map(|(name, attribute)| (name, attribute.format)).collect()))
    }

    /// Decodes a mesh when a node first uses it, so that its faults are told with a node's name.
    fn mesh(&mut self, index: usize) -> Result<(), Malformed> {
        let mesh = item(&self.document.meshes, index, "mesh")?;
        if let Some(outcome) = self.meshes.get(&index) {
            return outcome.clone();
        }
        let primitives: Result<_, _> = mesh.primitives.iter().map(|p| self.primitive(p)).collect();
        let name = mesh.name.clone().unwrap_or_default();
        let outcome = primitives
            .map(|primitives| self.scene.meshes[index] = Mesh { name, primitives })
            .map_err(|cause| Malformed(format!("mesh {index}: {cause}")));
        self.meshes.insert(index, outcome.clone());
        outcome
    }

    fn primitive(&self, primitive: &gltf::Primitive) -> Result<Primitive, Malformed> {
        let gltf::Primitive { mode, material: Some(material), indices: Some(indices), .. } = *primitive
        else {
            return Err(Malformed("a primitive has no material or no indices".into()));
        };
        let (attributes, vertices) = self.attributes(&primitive.attributes, "POSITION")?;
        let keywords = &item(&self.scene.materials, material, "material")?.extras.keywords;
        if keywords.has(Keyword::BILLBOARD) {
            ensure!(attributes.contains_key("TEXCOORD_1"), "a billboard has no `TEXCOORD_1`");
        } else if keywords.has(Keyword::WIND_WEIGHTS) {
            let width = attributes.get(WEIGHTS_ATTRIBUTE).map(|weights| weights.format.element.width());
            ensure!(
                width == Some(4),
                "its material has `WIND_WEIGHTS`, but it has no `{WEIGHTS_ATTRIBUTE}` of four"
            );
        }
        if keywords.has(Keyword::WATER) {
            for (name, wanted) in [(water::ATTRIBUTE, 4), ("TEXCOORD_0", 2), ("NORMAL", 3), ("TANGENT", 4)] {
                let width = attributes.get(name).map(|found| found.format.element.width());
                ensure!(
                    width == Some(wanted),
                    "its material has `WATER`, but it has no `{name}` of {wanted}"
                );
            }
        }
        self.stored_format(indices)?;
        let indices = self.data.integers(indices)?;
        let highest = indices.iter().max().map_or(0, |&index| index as usize);
        ensure!(highest < vertices, "index {highest} is out of range: there are {vertices} vertices");
        let corners = [Mode::Points, Mode::Lines, Mode::Triangles].iter().position(|&known| known == mode);
        let whole = corners.is_some_and(|corners| indices.len() % (corners + 1) == 0);
        ensure!(whole, "{} indices as {mode:?} are not whole triangles, lines or points", indices.len());
        Ok(Primitive { mode, material, attributes, indices })
    }

    /// Attributes that all have as many elements as `leader` has, and that number.
    fn attributes(
        &self,
        accessors: &Attributes,
        leader: &str,
    ) -> Result<(BTreeMap<String, Attribute>, usize), Malformed> {
        let leading = accessors.get(leader).ok_or_else(|| Malformed(format!("`{leader}` is missing")))?;
        let count = item(&self.document.accessors, *leading, "accessor")?.count;
        let mut attributes = BTreeMap::new();
        for (name, &accessor) in accessors {
            let attribute = self.attribute(name, accessor)?;
            let found = self.document.accessors[accessor].count;
            ensure!(found == count, "`{name}` has {found} elements, and `{leader}` has {count}");
            attributes.insert(name.clone(), attribute);
        }
        Ok((attributes, count))
    }

    fn attribute(&self, name: &str, accessor: usize) -> Result<Attribute, Malformed> {
        let format = self.stored_format(accessor)?;
        let widths = match name {
            "POSITION" | "NORMAL" | "TRANSLATION" | "SCALE" => 3..=3,
            "TANGENT" | "ROTATION" | TREE_ATTRIBUTE => 4..=4,
            "COLOR_0" | "_COLOR_0" => 3..=4,
            _ if name.starts_with("TEXCOORD_") => 2..=2,
            _ => 1..=16,
        };
        ensure!(widths.contains(&format.element.width()), "`{name}` cannot be a {:?}", format.element);
        let values = self.data.floats(accessor)?;
        // Without an early exit the loop vectorises.
        ensure!(values.iter().fold(true, |all, v| all & v.is_finite()), "`{name}` holds NaN or infinity");
        Ok(Attribute { format, values })
    }

    fn stored_format(&self, index: usize) -> Result<Format, Malformed> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        ensure!(accessor.count > 0 && accessor.buffer_view.is_some(), "accessor {index} has no data");
        Ok(Format::of(accessor))
    }
}

/// Quantized rotations are not quite of unit length.
fn unit(rotation: Quat) -> Result<Quat, Malformed> {
    ensure!((0.5..2.0).contains(&rotation.length_squared()), "{rotation} is not a rotation");
    Ok(rotation.normalize())
}
