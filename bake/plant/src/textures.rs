//! The texture stage: decides from its slot how each image is filtered, and bakes each once.

use crate::footprint::{self, Mapping, Shown};
use crate::settings::Output;
use bake_build::staging::{self, Digest, Staging};
use bake_build::{Action, Caching, Context, Error, Executor, Result, Stored, hash_value, parallel};
use bake_bundle::gltf::{self, AlphaMode, TextureInfo};
use bake_bundle::{Hash, impostor};
use bake_import::model::{ColorUse, Image, Material, Pixels, Variant, picture_error, read_picture};
use bake_texture::{Alpha, Footprint, Format, Info, Kind, Settings, Wrap};
use bytes::Bytes;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// It is laid on by place, and not by UVs.
const DETAIL_SLOT: &str = "detailTexture";

#[derive(Clone, Serialize, Deserialize)]
struct BakeTexture {
    image: Pixels,
    settings: Settings,
    /// What meshes show of it, unless that is all.
    islands: Option<Stored<Footprint>>,
}

impl Action for BakeTexture {
    const STAGE: &'static str = "texture";
    type Output = (Digest, Info);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let (image, settings) = (&self.image, &self.settings_with_islands(context)?);
        let decoded = (settings.kind == Kind::Color)
            .then(|| context.take_memo(image))
            .flatten()
            .map(Arc::unwrap_or_clone);
        let baked = match (image, decoded) {
            (&Pixels::Encoded(file), None) => {
                read_picture(context, file, |bytes| bake_texture::bake(bytes, settings))?
            }
            (&Pixels::Encoded(file), Some(decoded)) => {
                read_picture(context, file, |bytes| bake_texture::bake_decoded(bytes, decoded, settings))?
            }
            (derived, decoded) => {
                let decoded = decoded.map_or_else(|| derived.decode_as(context, settings.kind), Ok)?;
                bake_texture::bake_pixels(decoded, settings).map_err(picture_error)?
            }
        };
        let bytes = Bytes::from(baked.bytes);
        let (blob, sha256) = rayon::join(|| context.put_bytes(bytes.clone()), || staging::sha256(&bytes));
        Ok((Digest { blob: blob?, sha256 }, baked.info))
    }

    fn caching(&self) -> Caching {
        Caching::Team
    }
}

impl BakeTexture {
    fn settings_with_islands(&self, context: &Context) -> Result<Settings> {
        let footprint = self.islands.map(|islands| context.load(islands)).transpose()?;
        let settings = self.settings.clone();
        Ok(match (settings.alpha, footprint.as_ref().and_then(|footprint| footprint.even_opacity())) {
            (Alpha::Cutout { cutoff }, Some(opacity)) => {
                Settings { alpha: cutout(cutoff, opacity), ..settings }
            }
            _ => Settings { footprint, ..settings },
        })
    }
}

/// A texture in the bundle.
#[derive(Clone)]
pub struct TextureFile {
    pub path: String,
    pub digest: Digest,
    pub info: Info,
    /// For tiers that limit the longest side to less than it has, by their limit.
    pub smaller: BTreeMap<u32, TextureFile>,
}

impl TextureFile {
    /// What a tier with this limit has in its place.
    pub fn within(&self, limit: u32) -> &Self {
        self.smaller.get(&limit).unwrap_or(self)
    }
}

/// What has materials whose textures are wanted.
#[derive(Clone, Copy)]
pub enum User<'a> {
    /// With its name.
    Variant(&'a str, &'a Variant),
    /// It shows the whole of its pictures.
    Material(&'a Material),
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Its pack or atlas.
    pub owner: &'a str,
    pub user: User<'a>,
    /// The same for all of an owner's materials.
    pub output: Output,
}

pub struct Textures {
    outputs: BTreeMap<String, Output>,
    /// By the hash of their action without its islands, so that all who use a picture in one way share it.
    files: BTreeMap<Hash, TextureFile>,
    /// What the artist should know.
    pub notes: BTreeSet<String>,
}

impl Textures {
    /// Bakes every texture of `requests` into the bundle, and again for each of `limits` that it is over.
    pub fn bake(
        executor: &Executor,
        staging: &Staging,
        requests: &[Request],
        limits: &BTreeSet<u32>,
    ) -> Result<Self> {
        let (mut actions, mut users) = (BTreeMap::new(), BTreeSet::new());
        let slots =
            Error::gather(requests.par_iter().map(|request| request.slots(executor)).collect::<Vec<_>>())?;
        for (request, slots) in requests.iter().zip(slots) {
            // The artist did not choose the size of what bake rendered.
            let is_rendered = matches!(request.user, User::Material(own) if own.gltf.extensions.contains_key(impostor::EXTENSION));
            for (image, action, shown) in slots {
                let (item, key) = (format!("{}/{}", request.owner, image.name), hash_value(&action));
                users.extend((!is_rendered).then(|| (item.clone(), key)));
                actions.entry(key).or_insert((item, image, action, Vec::new())).3.push(shown);
            }
        }
        let mut actions = Vec::from_iter(actions);
        actions.sort_by_key(|(_, (_, image, ..))| Reverse(image.pixels.stored_size()));
        let files = parallel::map_by_job(actions, |(key, (item, image, mut action, shown))| {
            let is_cutout = matches!(action.settings.alpha, Alpha::Cutout { .. });
            action.islands = footprint::join(executor, &item, &shown, is_cutout)?;
            let extension = action.settings.format.extension();
            let within = |limit: u32| {
                let mut action = action.clone();
                action.settings.max_size = action.settings.max_size.min(limit);
                let (digest, info) = executor.run(&item, action).map_err(|error| image.blame(error))?;
                let path = staging.add_stored(executor, extension, &digest)?;
                Ok::<_, Error>(TextureFile { path, digest, info, smaller: BTreeMap::new() })
            };
            let file = within(u32::MAX)?;
            let smaller = limits.range(..file.info.width.max(file.info.height));
            let smaller = smaller.map(|&limit| Ok((limit, within(limit)?))).collect::<Result<_>>()?;
            Ok((key, TextureFile { smaller, ..file }))
        });
        let files: BTreeMap<_, _> = Error::gather(files)?.into_iter().collect();

        let note = |(item, key): &(String, Hash)| {
            let Info { width, height, resampled_from, .. } = files[key].info;
            resampled_from.map(|from| {
                format!("texture `{item}` was resampled from {}x{} to {width}x{height}", from.0, from.1)
            })
        };
        let lost = users.iter().filter(|(_, key)| files[key].info.lost_channel).map(|(item, _)| {
            format!("texture `{item}` has an extra channel that is not marked as alpha: to cut out by it, name the picture as its material's `opacity`")
        });
        let outputs = requests.iter().map(|request| (request.owner.into(), request.output)).collect();
        Ok(Self { outputs, notes: users.iter().filter_map(note).chain(lost).collect(), files })
    }

    /// What [`Self::bake`] made for one slot of a material.
    pub fn get(&self, owner: &str, material: &Material, slot: &str, info: &TextureInfo) -> &TextureFile {
        &self.files[&hash_value(&action(material, slot, info, self.outputs[owner]))]
    }
}

impl<'a> Request<'a> {
    /// For each slot of each material: its picture, its action, and what is shown of it.
    fn slots(&self, executor: &Executor) -> Result<Vec<(&'a Image, BakeTexture, Shown)>> {
        let materials = match self.user {
            User::Variant(_, variant) => variant.materials.iter().map(|material| &**material).collect(),
            User::Material(material) => vec![material],
        };
        let (mut slots, mut mappings) = (Vec::new(), Vec::new());
        for (index, material) in materials.into_iter().enumerate() {
            let first = mappings.len();
            for (slot, info) in material.gltf.textures() {
                let (action, (set, transform)) =
                    (action(material, &slot, &info, self.output), info.mapping());
                let Settings { wrap, alpha, .. } = action.settings;
                if slot == DETAIL_SLOT {
                    slots.push((&material.textures[info.index].image, action, None));
                    continue;
                }
                let is_cutout = matches!(alpha, Alpha::Cutout { .. });
                let has_vertex_alpha = is_cutout && material.vertex_colors == ColorUse::Tint;
                let mapping = Mapping { material: index, set, transform, wrap, is_cutout, has_vertex_alpha };
                let known = (first..mappings.len()).find(|&known| mappings[known] == mapping);
                slots.push((&material.textures[info.index].image, action, known.or(Some(mappings.len()))));
                mappings.extend(known.is_none().then_some(mapping));
            }
        }
        let shown = match self.user {
            // A PNG has no mips.
            User::Variant(name, variant) if self.output.textures != Format::Png => {
                footprint::find(executor, name, &variant.lods, &mappings)?
            }
            _ => vec![Shown::Whole; mappings.len()],
        };
        let shown = |mapping: Option<usize>| mapping.map_or(Shown::Whole, |mapping| shown[mapping]);
        Ok(slots.into_iter().map(|(image, action, mapping)| (image, action, shown(mapping))).collect())
    }
}

/// It has no islands yet.
fn action(material: &Material, slot: &str, info: &TextureInfo, output: Output) -> BakeTexture {
    let texture = &material.textures[info.index];
    let settings = Settings {
        kind: if is_impostor_normals(material, slot) { Kind::Data } else { kind(slot) },
        alpha: alpha(material, slot, &texture.image),
        wrap: wrap(&texture.sampler),
        format: output.textures,
        quality: output.quality,
        max_size: output.max_texture.0,
        frames: texture.image.frames.clone(),
        footprint: None,
    };
    BakeTexture { image: texture.image.pixels.clone(), settings, islands: None }
}

/// Across and down.
pub(crate) fn wrap(sampler: &gltf::Sampler) -> [Wrap; 2] {
    [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        gltf::Wrap::Repeat => Wrap::Repeat,
        gltf::Wrap::Clamp => Wrap::Clamp,
        gltf::Wrap::Mirror => Wrap::Mirror,
    })
}

/// The test on a texel's own alpha, which is multiplied by `opacity` before it meets `cutoff`.
fn cutout(cutoff: f32, opacity: f32) -> Alpha {
    Alpha::Cutout { cutoff: (cutoff / opacity.max(1e-6)).min(1.0) }
}

fn kind(slot: &str) -> Kind {
    match slot {
        _ if ["emissiveTexture", DETAIL_SLOT].contains(&slot) || slot.ends_with("ColorTexture") => {
            Kind::Color
        }
        _ if slot == "normalTexture" || slot.ends_with("NormalTexture") => Kind::Normal,
        _ => Kind::Data,
    }
}

/// They are means, whose lengths say how much they differ, and their alpha tells leaves from bark.
fn is_impostor_normals(material: &Material, slot: &str) -> bool {
    slot == "normalTexture" && material.gltf.extensions.contains_key(impostor::EXTENSION)
}

fn alpha(material: &Material, slot: &str, image: &Image) -> Alpha {
    if ["specularTexture", "sheenRoughnessTexture", "diffuseTransmissionTexture"].contains(&slot) {
        return Alpha::Channel;
    }
    if is_impostor_normals(material, slot) || slot == "depthTexture" {
        return Alpha::Channel;
    }
    if slot == DETAIL_SLOT {
        return Alpha::Fading;
    }
    // An image that is both base colour and emission is stored once.
    let is_base = kind(slot) == Kind::Color
        && material.base_color_image().is_some_and(|base| base.pixels == image.pixels);
    if !is_base {
        return Alpha::Ignored;
    }
    match material.gltf.alpha_mode {
        AlphaMode::Opaque => Alpha::Ignored,
        AlphaMode::Mask if material.gltf.extensions.contains_key(impostor::EXTENSION) => Alpha::Blend,
        AlphaMode::Mask => cutout(material.gltf.cutoff(), material.gltf.base_color()[3]),
        AlphaMode::Blend => Alpha::Blend,
    }
}
