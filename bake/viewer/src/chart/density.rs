//! How thickly a layer or a cover grows, as colours to lay on the terrain.

use super::plants::each_plant;
use super::{Plot, key};
use crate::{Error, Result};
use bake_bundle::World;
use bake_bundle::cover::{Kind, Soil};
use glam::{IVec2, Vec3, ivec2};
use image::RgbaImage;

/// Cells along the world's longer side.
const CELLS: u32 = 512;
/// From no plant to the most, in sRGB.
const RAMP: [[u8; 3]; 5] = [[24, 24, 32], [60, 50, 150], [20, 150, 150], [150, 210, 60], [255, 240, 120]];

pub struct Density {
    pub plot: Plot,
    /// For each cell, in sRGB.
    pub colors: Vec<[u8; 4]>,
    pub key: RgbaImage,
}

impl Density {
    /// Without a `layer`, of all stored plants together.
    pub fn of(world: &World, layer: Option<&str>) -> Result<Self> {
        let (plot, layers) = (Plot::new(world, CELLS), &world.bundle.index.layers);
        if let Some(name) = layer.filter(|&name| !layers.contains_key(name)) {
            return Err(Error::NoLayer { name: name.into(), known: layers.keys().cloned().collect() });
        }
        let values = match world.covers.kinds.iter().find(|kind| Some(&*kind.name) == layer) {
            Some(kind) => of_cover(world, kind, plot)?,
            None => of_stored(world, layer, plot)?,
        };
        // A few crowded cells would leave all others dark.
        let mut sorted: Vec<f32> = values.iter().copied().filter(|&value| value > 0.0).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        let most = sorted.get(sorted.len() * 49 / 50).copied().unwrap_or(1.0);
        let steps = [0.0, 0.25, 0.5, 0.75, 1.0]
            .map(|share| (color(share), format!("{:.*}", digits(most), share * most)));
        let title = format!("{}, plants a square metre", layer.unwrap_or("all layers"));
        Ok(Self {
            plot,
            colors: values.iter().map(|value| color(value / most)).collect(),
            key: key::card(&title, &steps),
        })
    }
}

/// After the point, for three that count.
fn digits(value: f32) -> usize {
    (2.0 - value.log10().floor()).max(0.0) as usize
}

fn color(share: f32) -> [u8; 4] {
    let along = share.min(1.0) * (RAMP.len() - 1) as f32;
    let [from, to] = [along.floor(), along.ceil()].map(|step| Vec3::from(RAMP[step as usize].map(f32::from)));
    from.lerp(to, along.fract()).extend(255.0).as_u8vec4().into()
}

fn of_stored(world: &World, layer: Option<&str>, plot: Plot) -> Result<Vec<f32>> {
    let (mut counts, mut plants) = (vec![0.0; plot.count()], 0.0);
    each_plant(world, |batch, at| {
        if layer.is_none_or(|name| world.scene.batches[batch].extras.layer == name) {
            counts[plot.index(plot.cell_at(at))] += 1.0;
            plants += 1.0;
        }
    })?;
    // Where most cells hold one plant or none, a density needs several of them.
    let occupied = counts.iter().filter(|&&count| count > 0.0).count() as f32;
    let reach = if plants < 4.0 * occupied { 3 } else { 0 };
    let blurred = |values: Vec<f32>, step: IVec2| {
        let value = |index: usize| {
            let own = ivec2(index as i32 % plot.size.x as i32, index as i32 / plot.size.x as i32);
            let cells =
                (-reach..=reach).map(|by| (own + by * step).max(IVec2::ZERO).as_uvec2().min(plot.size - 1));
            cells.map(|cell| values[plot.index(cell)]).sum::<f32>()
                / (2 * reach + 1) as f32
                / plot.cell as f32
        };
        (0..values.len()).map(value).collect()
    };
    Ok([IVec2::X, IVec2::Y].into_iter().fold(counts, blurred))
}

fn of_cover(world: &World, kind: &Kind, plot: Plot) -> Result<Vec<f32>> {
    let mut values = vec![0.0; plot.count()];
    let mut add = |soil: &Soil| {
        let Some(region) = soil.regions.get(&kind.name) else { return };
        for cells in plot.rows(region.rect) {
            let places = Vec::from_iter(cells.iter().map(|&cell| plot.middle(cell)));
            let densities = kind.cover.densities(region, &places, soil.ground.as_ref());
            cells
                .iter()
                .zip(densities)
                .for_each(|(&cell, density)| values[plot.index(cell)] += density as f32);
        }
    };
    add(&world.covers.soil);
    for entry in
        world.directory.iter().flat_map(|directory| &directory.tiles).filter(|entry| entry.level == 0)
    {
        add(&world.read_tile(entry)?.soil);
    }
    Ok(values)
}
