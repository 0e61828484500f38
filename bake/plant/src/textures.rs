//! The texture stage: decides from its slot how each image is filtered, and bakes each once.

use crate::settings::Output;
use bake_build::output::{Digest, Staging};
use bake_build::steps::{Stage, Step, Steps};
use bake_build::{Error, Result};
use bake_bundle::Hash;
use bake_bundle::gltf::{self, AlphaMode, TextureInfo};
use bake_import::model::{Image, Material};
use bake_texture::{Alpha, Format, Info, Kind, Settings, Wrap};
use bytes::Bytes;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Mutex;

pub const STAGE: Stage = Stage { name: "texture", version: bake_texture::VERSION };

/// A texture in the bundle.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stored {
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
    pub output: Output,
}

/// Baked textures, by the key of their step.
#[derive(Default)]
pub struct Textures(BTreeMap<Hash, Stored>);

struct Job<'a> {
    image: &'a Image,
    settings: Settings,
    step: Step,
}

impl Textures {
    /// Bakes every texture of `requests` into the bundle.
    pub fn bake(&mut self, steps: &Steps, staging: &Staging, requests: &[Request]) -> Result<()> {
        let mut jobs = BTreeMap::<Hash, Job>::new();
        for request in requests {
            for job in request.material.gltf.textures().iter().map(|(slot, info)| request.job(slot, info)) {
                // Equal images in several files are one texture, which comes from all of them.
                let files = job.step.result().files;
                jobs.entry(job.step.result().hash).or_insert(job).step.inputs[0].1.files.extend(files);
            }
        }
        let mut queue: Vec<_> = jobs.into_iter().collect();
        queue.sort_by_key(|(_, job)| Reverse(job.image.stored_size()));
        let queue = Mutex::new(queue.into_iter());
        // One loop for each thread, not a task for each texture: a thread that waits inside one texture
        // would start another, and memory would grow with their number.
        let work = |_| {
            let jobs = std::iter::from_fn(|| queue.lock().unwrap().next());
            jobs.map(|(key, job)| (key, job.run(steps, staging))).collect::<Vec<_>>()
        };
        let done: BTreeMap<_, _> =
            (0..rayon::current_num_threads()).into_par_iter().flat_map_iter(work).collect();
        self.0.extend(Error::gather(done.into_iter().map(|(key, stored)| Ok((key, stored?))))?);
        Ok(())
    }

    /// What [`Self::bake`] made for one slot of a request.
    pub fn get(&self, request: &Request, slot: &str, info: &TextureInfo) -> &Stored {
        &self.0[&request.job(slot, info).step.result().hash]
    }
}

impl Job<'_> {
    fn run(&self, steps: &Steps, staging: &Staging) -> Result<Stored> {
        let origin = self.step.result();
        let work = || self.image.bake(&self.settings).map(|baked| (Bytes::from(baked.bytes), baked.info));
        let keep = |(bytes, info): (Bytes, Info)| {
            let extension = if self.settings.format == Format::Png { "png" } else { "ktx2" };
            let (path, digest) = staging.add_data(extension, &bytes, &origin.files)?;
            Ok(Stored { path, digest, info })
        };
        steps.run_and_keep(&self.step, work, keep, |stored| {
            staging.reuse(&stored.path, &stored.digest, &origin.files)
        })
    }
}

impl<'a> Request<'a> {
    fn job(&self, slot: &str, info: &TextureInfo) -> Job<'a> {
        let texture = &self.material.textures[info.index];
        let wrap = |wrap| match wrap {
            gltf::Wrap::Repeat => Wrap::Repeat,
            gltf::Wrap::Clamp => Wrap::Clamp,
            gltf::Wrap::Mirror => Wrap::Mirror,
        };
        let settings = Settings {
            kind: kind(slot),
            alpha: alpha(self.material, slot, &texture.image),
            wrap: [texture.sampler.wrap_s, texture.sampler.wrap_t].map(wrap),
            format: self.output.textures,
            quality: self.output.quality,
            max_size: self.output.max_texture.0,
            frames: texture.image.frames.clone(),
        };
        let item = format!("{}/{}", self.owner, texture.image.name);
        let step = Step::new(STAGE, item, &settings).reading("image", texture.image.input()).shared();
        Job { image: &texture.image, settings, step }
    }
}

fn kind(slot: &str) -> Kind {
    match slot {
        _ if slot == "emissiveTexture" || slot.ends_with("ColorTexture") => Kind::Color,
        _ if slot == "normalTexture" || slot.ends_with("NormalTexture") => Kind::Normal,
        _ => Kind::Data,
    }
}

fn alpha(material: &Material, slot: &str, image: &Image) -> Alpha {
    if ["specularTexture", "sheenRoughnessTexture", "diffuseTransmissionTexture"].contains(&slot) {
        return Alpha::Channel;
    }
    // The alpha of an atlas's normals tells leaves from bark.
    if kind(slot) == Kind::Normal && !image.frames.is_empty() {
        return Alpha::Channel;
    }
    // An image that is both base colour and emission is stored once.
    let base = material.gltf.pbr.base_color_texture.as_ref().map(|info| &material.textures[info.index].image);
    let is_base =
        kind(slot) == Kind::Color && base.is_some_and(|base| base.input().hash == image.input().hash);
    if !is_base {
        return Alpha::Ignored;
    }
    // The test is on the texel's alpha times the factor's.
    let on_texel = |cutoff: f32| (cutoff / material.gltf.base_color()[3].max(1e-6)).min(1.0);
    match material.gltf.alpha_mode {
        AlphaMode::Opaque => Alpha::Ignored,
        AlphaMode::Mask => Alpha::Cutout { cutoff: on_texel(material.gltf.cutoff()) },
        AlphaMode::Blend if material.may_be_cutout => Alpha::BlendOrCutout { cutoff: on_texel(0.5) },
        AlphaMode::Blend => Alpha::Blend,
    }
}
