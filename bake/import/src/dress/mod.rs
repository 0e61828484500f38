//! `color`, `snow`, `hide` and `detail`. They change settled variants, so a season imports nothing again, and every
//! later stage, LODs and billboards among them, sees plain meshes and materials.

mod materials;
mod meshes;
mod pictures;
mod snow;
mod tone;

pub use meshes::Origin;
pub(crate) use pictures::{recolored, snowed};

use crate::model::{BackFaces, ColorUse, Image, Material, Pixels, Texture, Variant};
use crate::{Color, MaterialSettings};
use bake_build::{Error, Executor, Result, did_you_mean, hash_value};
use bake_bundle::Hash;
use bake_bundle::gltf::AlphaMode;
use glam::Vec3;
use meshes::{Change, DressMeshes, DressedMeshes};
use rayon::prelude::*;
use snow::Snow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tone::{MeasureTone, Tone};

/// By the names of a pack's materials.
type Settings = BTreeMap<String, MaterialSettings>;

pub struct Dressed {
    pub variant: Variant,
    /// For each of its materials.
    pub origins: Vec<Origin>,
}

/// A name that matches nothing is a mistake. The importer sees only those with keys of its own.
pub fn check_names(variants: &[Variant], settings: &Settings) -> Result<()> {
    let known: BTreeSet<_> = variants.iter().flat_map(|own| &own.materials).map(|own| own.name()).collect();
    let unknown =
        settings.iter().filter(|(name, own)| own.undressed().is_none() && !known.contains(&name[..]));
    let unknown = unknown.map(|(name, _)| {
        Error::new(format!("the pack has no material `{name}`"))
            .hint(did_you_mean(name, known.iter().copied()))
            .key(&["material", name])
    });
    let idle = settings.iter().filter(|(_, own)| own.detail_size.is_some() && own.detail.is_none());
    Error::any(unknown.chain(idle.map(|(name, _)| {
        Error::new("`detail_size` is for a `detail` picture, and this material has none").key(&[
            "material",
            name,
            "detail_size",
        ])
    })))
}

/// Whether nothing of a variant is left to draw.
pub fn is_hidden(variant: &Variant, settings: &Settings) -> bool {
    let of = |&index: &usize| settings.get(variant.materials[index].name());
    variant.primitive_materials.iter().all(|index| of(index).is_some_and(MaterialSettings::is_hidden))
}

/// Dresses some of one pack's variants, none of which [`is_hidden`].
pub fn variants(
    executor: &Executor,
    pack: &str,
    variants: &[&Variant],
    settings: &Settings,
) -> Result<Vec<Dressed>> {
    let dresser = Dresser { executor, pack, settings, tones: tones(executor, pack, variants, settings)? };
    Error::gather(variants.par_iter().map(|variant| dresser.dress(variant)).collect::<Vec<_>>())
}

/// Recolours and snows over the picture of an atlas, whose trees are `frames` to its longer side.
pub fn picture(
    executor: &Executor,
    material: &mut Material,
    (color, snow): (Option<Color>, f32),
    frames: u32,
) -> Result<()> {
    if let Some(color) = color {
        let tone =
            executor.run(material.name(), MeasureTone { material: material.appearance(), shown_by: None })?;
        // A picture with its light baked in has a black factor.
        let factor = material.gltf.pbr.base_color_factor;
        materials::recolor(material, color, &tone);
        material.gltf.pbr.base_color_factor = factor;
    }
    if snow > 0.0 {
        materials::snow_picture(material, Vec3::ONE, snow, 32 * frames);
    }
    Ok(())
}

/// A picture whose mean is `color`, with the light and dark of `pixels`.
pub fn recolored_pixels(executor: &Executor, name: &str, pixels: Pixels, color: Color) -> Result<Pixels> {
    let mut material = Material::default();
    (material.gltf.name, material.gltf.pbr.base_color_texture) =
        (Some(name.into()), Some(Default::default()));
    material.textures.push(Texture { image: Image::new(name.into(), pixels), sampler: Default::default() });
    picture(executor, &mut material, (Some(color), 0.0), 1)?;
    Ok(material.textures.remove(0).image.pixels)
}

/// Of each material with a `color`, over all the variants that share it, so that they go on sharing it.
fn tones(
    executor: &Executor,
    pack: &str,
    variants: &[&Variant],
    settings: &Settings,
) -> Result<BTreeMap<Hash, Tone>> {
    let uses = variants.iter().flat_map(|&own| own.materials.iter().enumerate().map(move |used| (own, used)));
    let uses = uses.filter(|(_, (_, used))| settings.get(used.name()).is_some_and(|own| own.color.is_some()));
    let measure = |(variant, (index, material)): (&Variant, (usize, &Arc<Material>))| {
        let action =
            MeasureTone { material: material.appearance(), shown_by: Some((variant.lods.clone(), index)) };
        Ok((hash_value(material), executor.run(&format!("{pack}/{}", variant.name), action)?))
    };
    let mut tones = BTreeMap::<_, Tone>::new();
    for (key, tone) in Error::gather(Vec::from_iter(uses).into_par_iter().map(measure).collect::<Vec<_>>())? {
        tones.entry(key).or_default().add(&tone);
    }
    Ok(tones)
}

struct Dresser<'a> {
    executor: &'a Executor<'a>,
    pack: &'a str,
    settings: &'a Settings,
    tones: BTreeMap<Hash, Tone>,
}

impl Dresser<'_> {
    fn dress(&self, source: &Variant) -> Result<Dressed> {
        let is_seasonal =
            |own: &Material| self.settings.get(own.name()).is_some_and(MaterialSettings::is_seasonal);
        let has_changed =
            source.primitive_materials.iter().any(|&index| is_seasonal(&source.materials[index]));
        let (materials, mut changes): (Vec<_>, Vec<_>) =
            source.materials.iter().map(|own| self.material(own)).collect::<Result<_>>()?;
        for (index, (change, material)) in changes.iter_mut().zip(&source.materials).enumerate() {
            change.is_stale =
                has_changed && !source.primitive_materials.contains(&index) && !is_seasonal(material);
        }

        let mut variant = source.clone();
        let mut origins =
            Vec::from_iter((0..materials.len()).map(|material| Origin { material, is_snow: false }));
        if changes
            .iter()
            .any(|own| own.is_hidden || own.is_stale || own.greyed.is_some() || own.snow.is_some())
        {
            let action = DressMeshes { lods: source.lods.clone(), changes: changes.clone() };
            let DressedMeshes { lods, triangles, full, origins: own } =
                self.executor.run(&format!("{}/{}", self.pack, source.name), action)?;
            (variant.extent, variant.primitive_materials) =
                full.expect("a variant that is not hidden has a mesh");
            (variant.lods, variant.triangles, origins) = (lods, triangles, own);
        }
        let material =
            |&Origin { material, is_snow }: &Origin| match changes[material].snow.filter(|_| is_snow) {
                Some(snow) => Arc::new(materials::snow_on(&materials[material], snow.amount)),
                None => materials[material].clone(),
            };
        variant.materials = origins.iter().map(material).collect();
        variant.survey.parts =
            origins.iter().map(|origin| source.survey.parts[origin.material].clone()).collect();
        Ok(Dressed { variant, origins })
    }

    fn material(&self, source: &Arc<Material>) -> Result<(Arc<Material>, Change)> {
        let (is_opaque, is_painted) =
            (source.gltf.alpha_mode == AlphaMode::Opaque, source.vertex_colors == ColorUse::Tint);
        let plain = Change { is_opaque, is_painted, ..Change::default() };
        let Some(own) = self.settings.get(source.name()) else { return Ok((source.clone(), plain)) };
        let mut material = Material::clone(source);
        let greyed = own
            .color
            .and_then(|color| materials::recolor(&mut material, color, &self.tones[&hash_value(source)]));
        if let Some(path) = &own.detail {
            let file = self
                .executor
                .sources
                .open(&path.0)
                .map_err(|error| error.key(&["material", source.name(), "detail"]))?;
            let image = Image { pixels: Pixels::Encoded(file.blob), ..Image::of_file(file.path) };
            materials::add_detail(&mut material, image, own.detail_size.map_or(1.0, |size| size.0));
        }
        let flips_backs = source.gltf.double_sided && source.back_faces == BackFaces::Flip;
        let snow = own
            .snow
            .filter(|amount| amount.0 > 0.0)
            .map(|amount| Snow { amount: amount.0 as f32, flips_backs });
        Ok((Arc::new(material), Change { is_hidden: own.is_hidden(), greyed, snow, ..plain }))
    }
}
