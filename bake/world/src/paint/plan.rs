//! A terrain's checked grounds, and what paints them in each tier.

use super::GroundSettings;
use super::canvas::Canvas;
use super::limit::GroundSet;
use super::maps::{PaintWhole, StoredWeights};
use super::pictures::{Pictures, Survey};
use super::rules::Rules;
use super::settings::Roughness;
use super::stack::Stack;
use super::weights::{Crown, Shading};
use crate::cover::{Covers, Stains};
use crate::landmarks::Landmarks;
use crate::layer::{Inputs, LayerPlan, Occupancies};
use crate::scatter::Rect;
use crate::scatter::mask::MaskBlocks;
use crate::terrain::{Bottom, Heights, TerrainPlan};
use crate::values::Range;
use bake_build::{Error, Executor, Result, Stored};
use bake_bundle::index::TERRAIN;
use bake_bundle::paint::{GroundMaterial, Paint, Stroke, StrokeTable};
use bake_import::model::Pixels;
use bake_plant::library::Library;
use glam::{DVec2, UVec2, Vec2, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The most samples along a side of a whole terrain's weight map, and of a ground's picture.
const MAX_SIDE: u32 = 2048;
/// No two samples are nearer, in metres.
const LEAST_STEP: f32 = 0.25;

pub struct PaintPlan {
    pub(super) paint: Paint,
    pub(crate) rules: Rules<MaskBlocks>,
    /// Of the grounds that have any, each with its name and colour.
    pub(super) pictures: Vec<(String, Vec3, Pictures)>,
    /// That of all pictures, which are made square.
    pub(super) side: u32,
    bottom: Option<Bottom>,
    /// What the artist should know.
    pub notes: Vec<String>,
}

/// One ground, with its pictures unless it is plain, and their longest side.
type Surveyed = (GroundMaterial, Option<(Pictures, u32)>);

impl PaintPlan {
    /// None without `[ground]`.
    pub(crate) fn new(
        executor: &Executor,
        inputs: Inputs,
        terrain: Option<&TerrainPlan>,
        landmarks: &Landmarks,
    ) -> Result<Option<Self>> {
        super::naming::check_names(inputs)?;
        let Some(first) = inputs.grounds.keys().next() else { return Ok(None) };
        let without =
            || Error::new("there is no terrain to paint").hint("add a `[terrain]`").key(&["ground", first]);
        let (terrain, stack) = (terrain.ok_or_else(without)?, Stack::new(inputs)?);
        let (size, own) = (terrain.written.size(), &terrain.written);
        let named = Vec::from_iter(stack.limited.iter().chain(&stack.bottom).chain(&stack.rest));
        let surveys = named.par_iter().map(|(name, settings)| {
            let surveyed = Pictures::open(executor.sources, settings)
                .and_then(|pictures| survey(executor, name, settings, pictures));
            surveyed.map_err(|error| error.key(&["ground", name]))
        });
        let surveys = Error::gather(surveys.collect::<Vec<_>>());
        let (mut grounds, rules) = Error::both(surveys, stack.rules(executor, inputs, landmarks, size))?;

        let texture = terrain.texture(executor.sources)?;
        if stack.bottom.is_none() {
            grounds.insert(
                rules.len(),
                own_ground(executor, terrain, &texture).map_err(|error| error.key(&[TERRAIN]))?,
            );
        }
        let mut notes = stack.notes.clone();
        notes.extend(stack.bottom.filter(|_| own.texture_size.is_some()).map(|(name, _)| {
            format!("the terrain's repeating `texture` is hidden by ground `{name}`, which lies everywhere")
        }));
        let texture = texture.filter(|_| stack.bottom.is_none_or(|(_, ground)| ground.color.is_none()));
        let bottom = Bottom::new(own, texture, grounds[rules.len()].0.color, stack.bottom.is_some());

        let (mut pictures, mut side) = (Vec::new(), 4);
        for (ground, own) in &mut grounds {
            if let Some((own, longest)) = own.take() {
                (ground.picture, side) = (Some(pictures.len() as u32), side.max(longest.next_power_of_two()));
                pictures.push((ground.name.clone(), ground.color, own));
            }
        }
        let grounds = grounds.into_iter().map(|(ground, _)| ground).collect();
        let mut paint = Paint { size, grounds, bottom: rules.len() as u32, strokes: Vec::new() };
        paint.grounds[rules.len()].tinted = bottom.is_some();
        add_strokes(executor, landmarks, &mut paint)?;
        let rules = Rules { terrain: Rect::centered(DVec2::ZERO, 0.5 * size.as_dvec2()), grounds: rules };
        Ok(Some(Self { paint, rules, pictures, side: side.min(MAX_SIDE), bottom, notes }))
    }

    /// Lets a cover tint the grounds that it `names` or, without any, all.
    pub(crate) fn tint(&mut self, names: &[String]) {
        self.paint
            .grounds
            .iter_mut()
            .for_each(|ground| ground.tinted |= names.is_empty() || names.contains(&ground.name));
    }

    /// Those of its weight maps.
    pub(crate) fn channels(&self) -> u32 {
        self.paint.channels()
    }

    /// `step` is the metres between samples.
    pub(crate) fn shading(
        &self,
        (tier, step): (usize, f64),
        layers: &BTreeMap<&String, &LayerPlan>,
        library: &Library,
        (covers, stains): (&Covers, &Stains),
    ) -> Shading {
        let crowns = layers.iter().filter(|(_, plan)| plan.settings.thinning.is_empty()).filter_map(
            |(&name, plan)| {
                let scale =
                    plan.settings.scale.map_or(1.0, |Range(least, most)| 0.5 * (least.0 + most.0) as f32);
                let sizes =
                    plan.prototypes.iter().map(|prototype| library.variants[&prototype.variant].summary.size);
                let crowns: Vec<_> = sizes.map(|size| Crown::new(size * scale, step)).collect();
                crowns.iter().any(|crown| crown.reach > 0.0).then(|| (name.clone(), crowns))
            },
        );
        let stains = Vec::from_iter(stains[tier].iter().map(|(name, stain, color)| {
            (
                (*name).clone(),
                stain.clone(),
                *color,
                covers.plans[*name].layer.on_ground.as_ref().map(|limit| limit.grounds),
            )
        }));
        let weighted = self.paint.grounds[..=self.paint.bottom as usize].iter().map(|ground| ground.color);
        let tinted = GroundSet::of(self.paint.grounds.iter().map(|ground| ground.tinted));
        let colors =
            weighted.enumerate().map(|(ground, color)| color * f32::from(tinted.has(ground))).collect();
        Shading { tier, colors, tinted, bottom: self.bottom.clone(), crowns: crowns.collect(), stains }
    }

    /// That of a tier without tiles whose textures are at most `limit` long.
    pub(crate) fn canvas(&self, limit: u32) -> Canvas {
        let size = self.paint.size;
        let longest =
            ((size.max_element() / LEAST_STEP) as u32).clamp(128, MAX_SIDE).next_power_of_two().min(limit);
        Canvas::whole(
            size,
            ((size / size.max_element() * longest as f32).as_uvec2() / 4 * 4).max(UVec2::splat(4)),
        )
    }

    /// The weights of a tier without tiles.
    pub(crate) fn bake_whole(
        &self,
        covers: &Covers,
        (shading, canvas): (Shading, Canvas),
        ground: &[Stored<Heights>],
        occupancies: &Occupancies,
    ) -> Result<StoredWeights> {
        let layers = self
            .rules
            .layers()
            .chain(shading.layers())
            .map(|(name, _)| (name.clone(), occupancies[name]))
            .collect();
        let outlines = shading.stains.iter().map(|(name, ..)| Ok((name.clone(), covers.outline(name)?)));
        let (outlines, item) = (outlines.collect::<Result<_>>()?, &covers.inputs.tiers[shading.tier]);
        let rules = self.rules.within(self.rules.terrain);
        let action = PaintWhole { rules, shading, canvas, ground: ground.to_vec(), layers, outlines };
        covers.executor.run(&format!("{TERRAIN} in {item}"), action)
    }
}

fn survey(
    executor: &Executor,
    name: &str,
    settings: &GroundSettings,
    mut pictures: Pictures,
) -> Result<Surveyed> {
    if let (Some(pixels), Some(color)) = (&mut pictures.colors.color, settings.color) {
        *pixels = bake_import::dress::recolored_pixels(executor, name, pixels.clone(), color)?;
    }
    let main = pictures
        .main()
        .map(|(pixels, kind)| executor.run(name, Survey { picture: pixels.clone(), kind }))
        .transpose()?;
    let of_picture = main.filter(|_| pictures.colors.color.is_some()).map(|(_, mean)| mean);
    let color = of_picture.or(settings.color.map(|color| color.linear())).ok_or_else(|| {
        Error::new("the ground has no colour")
            .hint("give it a picture as `base_color`, or a `color` such as \"#5a7d3a\"")
    })?;
    let shape = main.map_or(Vec2::ONE, |(texels, _)| texels.as_vec2() / texels.x as f32);
    let roughness =
        if let Some(Roughness::Even(roughness)) = settings.roughness { roughness.0 as f32 } else { 1.0 };
    let size = shape * settings.size.map_or(4.0, |size| size.0 as f32);
    let ground = GroundMaterial { name: name.into(), color, roughness, size, picture: None, tinted: false };
    Ok((ground, main.map(|(texels, _)| (pictures, texels.max_element()))))
}

/// The terrain's `texture` and `colors` as a ground. Only a picture that repeats is one of the array's.
fn own_ground(executor: &Executor, terrain: &TerrainPlan, texture: &Option<Pixels>) -> Result<Surveyed> {
    let size = terrain.written.texture_size;
    let plain = GroundMaterial {
        name: TERRAIN.into(),
        color: Bottom::plain(&terrain.written),
        roughness: 1.0,
        size: Vec2::ONE,
        picture: None,
        tinted: false,
    };
    if texture.is_none() {
        return Ok((plain, None));
    }
    let (GroundMaterial { color, .. }, pictures) =
        survey(executor, TERRAIN, &GroundSettings::default(), Pictures::of_color(texture.clone()))?;
    Ok((
        GroundMaterial { color, size: Vec2::splat(size.map_or(1.0, |size| size.0 as f32)), ..plain },
        pictures.filter(|_| size.is_some()),
    ))
}

fn add_strokes(executor: &Executor, landmarks: &Landmarks, paint: &mut Paint) -> Result<()> {
    for (name, path) in &landmarks.paths {
        let Some(ground) =
            path.settings.ground.as_ref().and_then(|ground| super::naming::index(paint, ground))
        else {
            continue;
        };
        let (ground, half_width) = (ground as u32, 0.5 * path.settings.width() as f32);
        for curve in executor.load(path.curves)?.iter() {
            // To the centimetre, which is short in JSON.
            let points =
                curve.points.iter().map(|point| ((point * 100.0).round() / 100.0).as_vec2()).collect();
            paint.strokes.push(Stroke { ground, half_width, points });
        }
        if !StrokeTable::can_hold(&paint.strokes) {
            let error = Error::new("the paths cover more ground than can be painted exactly");
            return Err(error
                .hint(format!("paint the widest by its ground instead: `keep_near = {{ {name} = 0.1 }}`"))
                .key(&["path", name, "ground"]));
        }
    }
    Ok(())
}
