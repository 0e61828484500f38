//! The texture stage: decides from its slot how each image is filtered, and bakes each once.

use crate::settings::Output;
use bake_build::staging::{self, Digest, Staging};
use bake_build::{Action, Caching, Context, Error, Executor, Result, hash_value, parallel};
use bake_bundle::gltf::{self, AlphaMode, TextureInfo};
use bake_bundle::{Hash, impostor};
use bake_import::model::{Image, Material, Pixels, picture_error, read_picture};
use bake_texture::{Alpha, Format, Info, Kind, Settings, Wrap};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
struct BakeTexture {
    image: Pixels,
    settings: Settings,
}

impl Action for BakeTexture {
    const STAGE: &'static str = "texture";
    type Output = (Digest, Info);

    fn run(&self, context: &Context) -> Result<Self::Output> {
        let Self { image, settings } = self;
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

/// A texture in the bundle.
#[derive(Clone)]
pub struct TextureFile {
    pub path: String,
    pub digest: Digest,
    pub info: Info,
}

/// A material whose textures are wanted.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Its pack or atlas.
    pub owner: &'a str,
    pub material: &'a Material,
    /// The same for all of an owner's materials.
    pub output: Output,
}

pub struct Textures {
    outputs: BTreeMap<String, Output>,
    /// By the hash of their action.
    files: BTreeMap<Hash, TextureFile>,
    /// What the artist should know.
    pub notes: BTreeSet<String>,
}

impl Textures {
    /// Bakes every texture of `requests` into the bundle.
    pub fn bake(executor: &Executor, staging: &Staging, requests: &[Request]) -> Result<Self> {
        let (mut actions, mut users) = (BTreeMap::new(), BTreeSet::new());
        for request in requests {
            for (slot, info) in request.material.gltf.textures() {
                let (image, action) =
                    (&request.material.textures[info.index].image, request.action(&slot, &info));
                let (item, key) = (format!("{}/{}", request.owner, image.name), hash_value(&action));
                users.insert((item.clone(), key));
                actions.entry(key).or_insert((item, image, action));
            }
        }
        let mut actions = Vec::from_iter(actions);
        actions.sort_by_key(|(_, (_, image, _))| Reverse(image.pixels.stored_size()));
        let files = parallel::map_by_job(actions, |(key, (item, image, action))| {
            let extension = if action.settings.format == Format::Png { "png" } else { "ktx2" };
            let (digest, info) = executor.run(&item, action).map_err(|error| image.blame(error))?;
            Ok((key, TextureFile { path: staging.add_stored(executor, extension, &digest)?, digest, info }))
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
        &self.files[&hash_value(&Request { owner, material, output: self.outputs[owner] }.action(slot, info))]
    }
}

impl Request<'_> {
    fn action(&self, slot: &str, info: &TextureInfo) -> BakeTexture {
        let texture = &self.material.textures[info.index];
        let wrap = |wrap| match wrap {
            gltf::Wrap::Repeat => Wrap::Repeat,
            gltf::Wrap::Clamp => Wrap::Clamp,
            gltf::Wrap::Mirror => Wrap::Mirror,
        };
        let settings = Settings {
            kind: if is_impostor_normals(self.material, slot) { Kind::Data } else { kind(slot) },
            alpha: alpha(self.material, slot, &texture.image),
            wrap: [texture.sampler.wrap_s, texture.sampler.wrap_t].map(wrap),
            format: self.output.textures,
            quality: self.output.quality,
            max_size: self.output.max_texture.0,
            frames: texture.image.frames.clone(),
        };
        BakeTexture { image: texture.image.pixels.clone(), settings }
    }
}

fn kind(slot: &str) -> Kind {
    match slot {
        _ if slot == "emissiveTexture" || slot.ends_with("ColorTexture") => Kind::Color,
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
    if is_impostor_normals(material, slot) {
        return Alpha::Channel;
    }
    // An image that is both base colour and emission is stored once.
    let is_base = kind(slot) == Kind::Color
        && material.base_color_image().is_some_and(|base| base.pixels == image.pixels);
    if !is_base {
        return Alpha::Ignored;
    }
    // The test is on the texel's alpha times the factor's.
    let on_texel = |cutoff: f32| (cutoff / material.gltf.base_color()[3].max(1e-6)).min(1.0);
    match material.gltf.alpha_mode {
        AlphaMode::Opaque => Alpha::Ignored,
        AlphaMode::Mask if material.gltf.extensions.contains_key(impostor::EXTENSION) => Alpha::Blend,
        AlphaMode::Mask => Alpha::Cutout { cutoff: on_texel(material.gltf.cutoff()) },
        AlphaMode::Blend => Alpha::Blend,
    }
}
