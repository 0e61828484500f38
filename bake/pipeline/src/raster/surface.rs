//! Materials as the rasteriser needs them.

use crate::Result;
use crate::model::{Image, Material};
use bake_bundle::Hash;
use bake_bundle::gltf::{AlphaMode, Wrap};
use bake_texture::{RgbaImage, srgb};
use glam::{Vec2, Vec3, vec3};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

/// Larger textures are thinned out to this. Picking texels, unlike filtering them, keeps their coverage.
const LONGEST_SIDE: u32 = 1024;

type Decoded = Result<Arc<RgbaImage>>;

/// Decodes each image once, for all the variants that share it.
#[derive(Default)]
pub struct Images(Mutex<BTreeMap<Hash, Arc<OnceLock<Decoded>>>>);

impl Images {
    fn get(&self, image: &Image) -> Decoded {
        let slot = self.0.lock().unwrap().entry(image.input().hash).or_default().clone();
        slot.get_or_init(|| outside_rayon(|| decode(image).map(thinned).map(Arc::new))).clone()
    }
}

/// Runs `work` on a thread and pool of its own. A worker that waited for rayon inside a `OnceLock` could steal a
/// job that waits for the same lock.
fn outside_rayon<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn decode(image: &Image) -> Result<RgbaImage> {
    #[allow(irrefutable_let_patterns)]
    let crate::model::Pixels::Encoded(blob) = &image.pixels else {
        return Err(crate::Error::new("unsupported image"));
    };
    bake_texture::decode(&blob.bytes()?).map_err(|cause| crate::Error::new(cause).file(&blob.path))
}

fn thinned(image: RgbaImage) -> RgbaImage {
    let (width, height) = image.dimensions();
    if width.max(height) <= LONGEST_SIDE {
        return image;
    }
    let (across, down) = (width.min(LONGEST_SIDE), height.min(LONGEST_SIDE));
    RgbaImage::from_fn(across, down, |x, y| {
        image[((2 * x + 1) * width / (2 * across), (2 * y + 1) * height / (2 * down))]
    })
}

#[derive(Clone)]
pub struct Surface {
    texture: Option<Arc<RgbaImage>>,
    wrap: [Wrap; 2],
    /// What has less alpha is not drawn. `None` for an opaque material.
    pub cutoff: Option<f32>,
    pub double_sided: bool,
}

impl Surface {
    pub(super) fn new(material: &Material, images: &Images) -> Result<Self> {
        let gltf = &material.gltf;
        let texture = gltf.pbr.base_color_texture.as_ref().map(|slot| &material.textures[slot.index]);
        Ok(Self {
            texture: texture.map(|texture| images.get(&texture.image)).transpose()?,
            wrap: texture
                .map_or(Default::default(), |texture| [texture.sampler.wrap_s, texture.sampler.wrap_t]),
            cutoff: match gltf.alpha_mode {
                AlphaMode::Opaque => None,
                AlphaMode::Mask => Some(gltf.cutoff()),
                // Something translucent all over still has an outline.
                AlphaMode::Blend => Some(gltf.cutoff() * gltf.base_color()[3]),
            },
            double_sided: gltf.double_sided,
        })
    }

    pub fn is_textured(&self) -> bool {
        self.texture.is_some()
    }

    #[inline]
    pub(super) fn alpha(&self, uv: Vec2) -> f32 {
        f32::from(self.texel(uv)[3]) * (1.0 / 255.0)
    }

    /// Linear.
    #[inline]
    pub(super) fn color(&self, uv: Vec2) -> Vec3 {
        let [red, green, blue, _] = self.texel(uv);
        vec3(srgb::to_linear(red), srgb::to_linear(green), srgb::to_linear(blue))
    }

    #[inline]
    fn texel(&self, uv: Vec2) -> [u8; 4] {
        self.texture.as_ref().map_or([255; 4], |image| {
            image[(wrapped(uv.x, image.width(), self.wrap[0]), wrapped(uv.y, image.height(), self.wrap[1]))].0
        })
    }
}

/// The texel at `coordinate` along a side of `count`.
#[inline]
fn wrapped(coordinate: f32, count: u32, wrap: Wrap) -> u32 {
    let (at, count) = (coordinate * count as f32, count as i32);
    let texel = (at as i32).saturating_sub(i32::from(at < 0.0));
    (match wrap {
        _ if (0..count).contains(&texel) => texel,
        Wrap::Repeat => texel.rem_euclid(count),
        Wrap::Clamp => texel.clamp(0, count - 1),
        Wrap::Mirror => {
            let texel = texel.rem_euclid(2 * count);
            texel.min(2 * count - 1 - texel)
        }
    }) as u32
}
