//! What is in a model or a bundle, for `bake inspect` and `bake diff`.

use crate::art::{Catalog, wind_classes};
use crate::driver::Job;
use bake_build::{Error, Result};
use bake_bundle::extras::{self, NodeExtras};
use bake_bundle::gltf::{AlphaMode, Document};
use bake_bundle::index::{self, PrimitiveSummary, Tier};
use bake_bundle::{Bundle, Hash};
use bake_import::model::{Material, Variant};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize)]
pub struct Overview {
    pub variants: BTreeMap<String, index::Variant>,
    /// Each material's glTF values, with a texture's name and hash in place of its index.
    pub materials: BTreeMap<String, Value>,
    /// Largest first.
    pub bytes: Vec<Bytes>,
    /// For a bundle: its tiers.
    pub tiers: Vec<Tier>,
    /// For a bundle: by layer, a hash of its transforms and merged geometry in every tier.
    #[serde(skip)]
    pub arrangements: BTreeMap<String, Hash>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Bytes {
    /// `texture`, `geometry` or `description`.
    pub kind: &'static str,
    pub name: String,
    pub bytes: u64,
}

impl Overview {
    /// Imports a job's packs, animated or not, and bakes nothing. Wind classes are those under a bare `[wind]`.
    pub fn of_sources(job: &Job) -> Result<Self> {
        let (mut manifest, sources) = (job.manifest.clone(), job.sources());
        manifest.pack.values_mut().for_each(|pack| pack.freeze = true);
        let catalog = Catalog::import(&manifest, &sources).map_err(|error| job.locate(error))?;
        let (mut overview, mut images) = (Self::default(), BTreeMap::new());
        for (name, pack) in &catalog.packs {
            let cutouts = cutouts(pack.variants.iter().flat_map(|variant| &variant.materials).map(|m| &**m))?;
            for variant in &pack.variants {
                overview
                    .variants
                    .insert(format!("{name}/{}", variant.name), describe(name, variant, &cutouts));
                for material in &variant.materials {
                    let label = |index: usize| json!(material.textures[index].image.name);
                    overview.add_material(
                        &full_name(name, material),
                        &variant.name,
                        with_labels(&material.gltf, label),
                    );
                    images.extend(
                        material.textures.iter().map(|texture| (texture.image.input().hash, &texture.image)),
                    );
                }
            }
            overview.notes.extend(pack.notes.clone());
        }
        let textures = images.values().map(|image| Bytes {
            kind: "texture",
            name: image.name.clone(),
            bytes: image.stored_size(),
        });
        overview.bytes.extend(textures);
        let total: u64 = sources.files().values().map(|blob| blob.size).sum();
        let rest = total.saturating_sub(overview.bytes.iter().map(|part| part.bytes).sum());
        overview.bytes.push(Bytes { kind: "geometry", name: "meshes and all else".into(), bytes: rest });
        Ok(overview.sorted())
    }

    /// Reads a bundle's JSON, and none of its data.
    pub fn of_bundle(bundle: &Bundle) -> Result<Self> {
        let index = &bundle.index;
        let mut overview =
            Self { variants: index.variants.clone(), tiers: index.tiers.clone(), ..Self::default() };
        let mut users = BTreeMap::<String, BTreeSet<String>>::new();
        for tier in &index.tiers {
            let json = bundle.read(&tier.file).map_err(Error::new)?;
            let document =
                serde_json::from_slice(&json).map_err(|cause| Error::new(bundle.error(&tier.file, cause)))?;
            overview.add_tier(&document, &mut users).map_err(|error| error.file(&tier.file))?;
        }
        for (path, file) in &index.files {
            let users = users.remove(path).unwrap_or_default().into_iter().collect::<Vec<_>>().join(", ");
            let (kind, name) = match path.rsplit('.').next() {
                Some("ktx2" | "png") => ("texture", users),
                Some("bin") if !users.is_empty() => ("geometry", users),
                _ => ("description", path.clone()),
            };
            match overview.bytes.iter_mut().find(|part| part.kind == "geometry" && part.name == name) {
                Some(part) => part.bytes += file.bytes,
                None => overview.bytes.push(Bytes { kind, name, bytes: file.bytes }),
            }
        }
        Ok(overview.sorted())
    }

    /// `users` gains, for each data file, the names of what is stored in it.
    fn add_tier(
        &mut self,
        document: &Document,
        users: &mut BTreeMap<String, BTreeSet<String>>,
    ) -> Result<()> {
        for image in &document.images {
            users.entry(image.uri.clone().unwrap_or_default()).or_default().extend(image.name.clone());
        }
        let image = |index: usize| document.images.get(document.textures.get(index)?.image()?);
        let label =
            |index| json!(image(index).map(|image| json!({ "image": image.name, "content": image.uri })));
        for mesh in &document.meshes {
            for material in
                mesh.primitives.iter().filter_map(|primitive| document.materials.get(primitive.material?))
            {
                let [name, user] =
                    [&material.name, &mesh.name].map(|name| name.as_deref().unwrap_or_default());
                self.add_material(name, user, with_labels(material, label));
            }
        }
        let file = |accessor: &usize| {
            let view = document.buffer_views.get(document.accessors.get(*accessor)?.buffer_view?)?;
            document
                .buffers
                .get(view.extensions.meshopt.as_ref().map_or(view.buffer, |meshopt| meshopt.buffer))?
                .uri
                .clone()
        };
        for node in &document.nodes {
            let NodeExtras { layer, variant, .. } = extras::read(&node.extras)?;
            let primitives = node
                .mesh
                .and_then(|mesh| document.meshes.get(mesh))
                .into_iter()
                .flat_map(|mesh| &mesh.primitives);
            let positions = primitives.filter_map(|primitive| file(primitive.attributes.get("POSITION")?));
            let instances = node
                .extensions
                .instancing
                .iter()
                .flat_map(|batch| batch.attributes.values())
                .filter_map(file);
            let mut own: BTreeSet<_> = instances.collect();
            match variant.split_once('/').filter(|_| self.variants.contains_key(&variant)) {
                Some((pack, _)) => positions
                    .for_each(|path| _ = users.entry(path).or_default().insert(format!("pack {pack}"))),
                None => own.extend(positions),
            }
            let hash = self.arrangements.entry(layer.clone()).or_insert(Hash([0; 32]));
            *hash = Hash::of(
                json!([*hash, own, node.translation, node.rotation, node.scale]).to_string().as_bytes(),
            );
            own.into_iter()
                .for_each(|path| _ = users.entry(path).or_default().insert(format!("layer {layer}")));
        }
        Ok(())
    }

    /// Different materials can have one name. All but the first are told apart by a variant that uses them.
    fn add_material(&mut self, name: &str, user: &str, values: Value) {
        let mut namesakes = self.materials.range(name.to_owned()..format!("{name} of \u{10ffff}"));
        if !namesakes.any(|(_, known)| *known == values) {
            let key =
                if self.materials.contains_key(name) { format!("{name} of {user}") } else { name.into() };
            self.materials.insert(key, values);
        }
    }

    fn sorted(mut self) -> Self {
        self.bytes.sort_by_key(|part| std::cmp::Reverse(part.bytes));
        self
    }
}

fn describe(pack: &str, variant: &Variant, cutouts: &BTreeSet<Hash>) -> index::Variant {
    let mode = |material: &Material| match blended_image(material) {
        Some(image) if cutouts.contains(&image.input().hash) => AlphaMode::Mask,
        _ => material.gltf.alpha_mode,
    };
    let classes =
        wind_classes(&variant.materials.iter().map(|material| Some(mode(material))).collect::<Vec<_>>());
    let part = |material: usize| PrimitiveSummary {
        material: full_name(pack, &variant.materials[material]),
        wind: classes[material],
    };
    let [least, most] = variant.lods[0].extent();
    index::Variant {
        size: most - least,
        triangles: variant.lods.iter().map(|mesh| mesh.triangles() as u64).collect(),
        primitives: variant.lods[0].primitives.iter().map(|primitive| part(primitive.material)).collect(),
        ..Default::default()
    }
}

/// The images that turn their `BLEND` materials into `MASK`.
fn cutouts<'a>(materials: impl Iterator<Item = &'a Material>) -> Result<BTreeSet<Hash>> {
    let images: BTreeMap<_, _> =
        materials.filter_map(blended_image).map(|image| (image.input().hash, image)).collect();
    let test = |(hash, image): (Hash, &bake_import::model::Image)| {
        image.decode().map(|pixels| bake_texture::is_cutout(&pixels).then_some(hash)).transpose()
    };
    images.into_par_iter().filter_map(test).collect()
}

fn blended_image(material: &Material) -> Option<&bake_import::model::Image> {
    let info = material.gltf.pbr.base_color_texture.as_ref().filter(|_| material.may_be_cutout)?;
    Some(&material.textures[info.index].image)
}

fn full_name(pack: &str, material: &Material) -> String {
    format!("{pack}/{}", material.gltf.name.as_deref().unwrap_or_default())
}

/// A material's JSON, with `label(index)` for each texture's index, which means nothing outside its file.
fn with_labels(material: &bake_bundle::gltf::Material, label: impl Fn(usize) -> Value) -> Value {
    fn walk(value: &mut Value, label: &dyn Fn(usize) -> Value) {
        for (key, inner) in value.as_object_mut().into_iter().flatten() {
            let index = inner
                .as_object_mut()
                .filter(|_| key.ends_with("Texture"))
                .and_then(|info| info.remove("index"));
            match index.and_then(|index| index.as_u64()) {
                Some(index) => inner["texture"] = label(index as usize),
                None => walk(inner, label),
            }
        }
    }
    let mut value = json!(material);
    walk(&mut value, &label);
    value
}
