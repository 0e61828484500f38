//! What is in a model or a bundle, for `bake inspect` and `bake diff`.

use crate::catalog::{Catalog, PackVariant, motions};
use crate::project::Job;
use bake_build::{Error, Executor, Result, hash_value};
use bake_bundle::extras::{self, NodeExtras};
use bake_bundle::gltf::Document;
use bake_bundle::index::{self, Tier};
use bake_bundle::{Bundle, Hash, VariantId};
use bake_plant::library;
use bake_plant::wind::WindRule;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize)]
pub struct Overview {
    pub variants: BTreeMap<String, index::Variant>,
    /// Each material's glTF values, with a texture's name and hash in place of its index.
    pub materials: BTreeMap<String, Value>,
    /// Largest first.
    pub bytes: Vec<ByteShare>,
    /// For a bundle: its tiers.
    pub tiers: Vec<Tier>,
    /// For a bundle: by layer, a hash of its transforms and merged geometry in every tier.
    #[serde(skip)]
    pub arrangements: BTreeMap<String, Hash>,
    pub notes: Vec<String>,
    #[serde(skip)]
    known_materials: BTreeSet<Hash>,
}

#[derive(Serialize)]
pub struct ByteShare {
    /// `texture`, `geometry` or `description`.
    pub kind: &'static str,
    pub name: String,
    pub bytes: u64,
}

impl Overview {
    /// Imports a job's packs, animated or not, and bakes nothing. Wind is as under a bare `[wind]`.
    pub fn of_sources(job: &Job) -> Result<Self> {
        let (mut manifest, sources) = (job.manifest.clone(), job.sources());
        manifest.pack.values_mut().for_each(|pack| pack.freeze = true);
        manifest.wind.get_or_insert_default();
        let executor = Executor::uncached(&sources);
        let mut catalog = Catalog::import(&executor, &manifest).map_err(|error| job.locate(error))?;
        let settled = catalog.settle(&executor, &manifest, |_| true)?;
        let (mut overview, mut images, variants) =
            (Self::default(), BTreeMap::new(), Vec::from_iter(catalog.variants()));
        let motions = motions(&executor, &manifest, &WindRule::everything(), &variants)?;
        for (PackVariant { id, variant, .. }, motion) in variants.into_iter().zip(&motions) {
            overview.variants.insert(id.to_string(), library::describe(&id, variant, motion));
            for material in &variant.materials {
                let label = |index: usize| json!(material.textures[index].image.name);
                let name = format!("{}/{}", id.pack(), material.name());
                overview.add_material(&name, &variant.name, with_labels(&material.gltf, label));
                images.extend(
                    material
                        .textures
                        .iter()
                        .map(|texture| (hash_value(&texture.image.pixels), &texture.image)),
                );
            }
        }
        overview.notes.extend(catalog.packs.values().flat_map(|pack| pack.notes.clone()).chain(settled));
        let textures = images.values().map(|image| ByteShare {
            kind: "texture",
            name: image.name.clone(),
            bytes: image.pixels.stored_size(),
        });
        overview.bytes.extend(textures);
        let total: u64 = sources.files().iter().map(|file| file.blob.size).sum();
        let rest = total.saturating_sub(overview.bytes.iter().map(|part| part.bytes).sum());
        overview.bytes.push(ByteShare { kind: "geometry", name: "meshes and all else".into(), bytes: rest });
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
        let mut geometry = BTreeMap::<_, u64>::new();
        for (path, file) in &index.files {
            let users = users.remove(path).unwrap_or_default().into_iter().collect::<Vec<_>>().join(", ");
            let (kind, name) = match path.rsplit('.').next() {
                Some("ktx2" | "png") => ("texture", users),
                Some("bin") if !users.is_empty() => ("geometry", users),
                Some("cover") => ("geometry", "where cover grows".into()),
                Some("tile") => ("geometry", "tiles".into()),
                _ => ("description", path.clone()),
            };
            match kind {
                "geometry" => *geometry.entry(name).or_default() += file.bytes,
                _ => overview.bytes.push(ByteShare { kind, name, bytes: file.bytes }),
            }
        }
        overview.bytes.extend(geometry.into_iter().map(|(name, bytes)| ByteShare {
            kind: "geometry",
            name,
            bytes,
        }));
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
        // A poorer tier may have the same materials with smaller pictures.
        let known = BTreeSet::from_iter(self.materials.keys().cloned());
        for mesh in &document.meshes {
            for material in
                mesh.primitives.iter().filter_map(|primitive| document.materials.get(primitive.material?))
            {
                let [name, user] =
                    [&material.name, &mesh.name].map(|name| name.as_deref().unwrap_or_default());
                if !known.contains(name) {
                    self.add_material(name, user, with_labels(material, label));
                }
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
            match VariantId::parse(&variant).filter(|_| self.variants.contains_key(&variant)) {
                Some(id) => positions.for_each(|path| {
                    _ = users.entry(path).or_default().insert(format!("pack {}", id.pack()))
                }),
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
        if self.known_materials.insert(hash_value(&(name, &values))) {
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
