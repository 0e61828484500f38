//! Makes the first codebooks, from what each block would choose if it were alone.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::band::{Band, Block, Channels};
use super::codes::{Code, Codebooks, Emphasis, Endpoint, Palette};
use super::effort::Effort;
use super::fit::fit_block;
use super::prices::{ENDPOINT_BITS, SELECTOR_BITS};
use super::texels::Texels;
use super::tree::{Costs, Point, cluster};

/// The blocks from which each selector is seeded, if the codebook fills.
const SAMPLES: usize = 12;

/// Gives each block an endpoint, and a sample of them a selector. Returns codebooks that want refitting, and the
/// error that a bit is worth.
pub fn seed(bands: &mut [Band], channels: Channels, effort: Effort) -> (Codebooks, f32) {
    let fits: Vec<_> = bands
        .par_iter()
        .map(|band| dispatch!(effort.vectors, simd => fit(simd, band, effort.emphasis)))
        .collect();
    let bit_cost = bit_cost(&fits, channels) * effort.bit_cost;
    let share = if channels == Channels::Alpha { 2 } else { 1 };
    let endpoints =
        seed_endpoints(bands, &fits, bit_cost, Effort { endpoints: effort.endpoints / share, ..effort });
    let selectors =
        seed_selectors(bands, &endpoints, bit_cost, Effort { selectors: effort.selectors / share, ..effort });
    (Codebooks { endpoints, selectors: vec![0; selectors] }, bit_cost)
}

/// A block's own endpoint, the error that it leaves, and the weight of its texels.
struct Fit {
    endpoint: Endpoint,
    error: f32,
    weight: f32,
}

#[inline(always)]
fn fit<S: Simd>(simd: S, band: &Band, emphasis: Emphasis) -> Vec<Fit> {
    let mut fits = Vec::with_capacity(band.blocks.len());
    for block in &band.blocks {
        let texels = Texels::new(simd, &block.texels, emphasis);
        let endpoint = fit_block(simd, &texels);
        let error = texels.errors(&endpoint.colors()).least().reduce_sum();
        // No bits can buy a change of hue within a block, of which normal maps have much.
        let error = (error - 0.8 * texels.hue_error().min(error)) * block.weight;
        fits.push(Fit { endpoint, error, weight: texels.weights.reduce_sum() * block.weight });
    }
    fits
}

/// The error that a bit is worth. It grows with the error that the format leaves anyway, and a little faster, as
/// grain hides what a gradient shows. The numbers put quality and size near gltfpack's.
fn bit_cost(fits: &[Vec<Fit>], channels: Channels) -> f32 {
    let add =
        |[error, weight]: [f64; 2], fit: &Fit| [error + f64::from(fit.error), weight + f64::from(fit.weight)];
    let [error, weight] = fits.iter().flatten().fold([0.0, 1.0], add);
    let count = fits.iter().map(Vec::len).sum::<usize>() as f32;
    let error = (16.0 * error / weight) as f32;
    if channels == Channels::Alpha {
        return 0.04 * (error + 200.0);
    }
    // Up to 1024x1024 with its mips, the smaller a picture, the less its bytes matter.
    let size = (count / 87_000.0).clamp(0.003, 1.0);
    0.0125 * libm::powf(error + 10.0, 1.2) * libm::powf(size, 0.4)
}

/// Every block counts, as a sample could miss a small patch of its own colour.
fn seed_endpoints(bands: &mut [Band], fits: &[Vec<Fit>], bit_cost: f32, effort: Effort) -> Vec<Endpoint> {
    let (mut places, mut distinct, mut points) = (vec![0u32; Endpoint::KEYS], Vec::new(), Vec::new());
    for fit in fits.iter().flatten() {
        let place = &mut places[fit.endpoint.key()];
        if *place == 0 {
            let mut at = [0.0; 16];
            for (index, &value) in fit.endpoint.colors().as_flattened().iter().enumerate() {
                // Fewer texels take the outer colours, so each counts for a quarter, and the four for 2.5.
                at[index] = value * ([0.25, 1.0, 1.0, 0.25][index / 3] * effort.emphasis[index % 3]).sqrt();
            }
            points.push(Point::new(at, 0.0, 0.0, distinct.len()));
            distinct.push(fit.endpoint);
            *place = points.len() as u32;
        }
        let point = &mut points[*place as usize - 1];
        (point.weight, point.count) = (point.weight + fit.weight / 2.5, point.count + 1.0);
    }
    // Selectors make up for part of any distance between palettes, so a cut gains less than it seems to.
    let costs = Costs { bit: 1.5 * bit_cost, entry: bit_cost * ENDPOINT_BITS };
    let clusters = cluster(effort.vectors, &mut points, costs, effort.endpoints);
    // Each cluster starts as its weightiest member.
    let mut endpoints: Vec<(f32, Endpoint)> = Vec::new();
    for (point, cluster) in points.iter().zip(clusters) {
        let member = (point.weight, distinct[point.id as usize]);
        places[member.1.key()] = cluster.into();
        match endpoints.get_mut(usize::from(cluster)) {
            Some(held) if held.0 >= member.0 => {}
            Some(held) => *held = member,
            None => endpoints.push(member),
        }
    }
    bands.par_iter_mut().zip(fits).for_each(|(band, fits)| {
        for (block, fit) in band.blocks.iter_mut().zip(fits) {
            block.code = Code { endpoint: places[fit.endpoint.key()] as u16, selector: Code::ANY };
        }
    });
    endpoints.into_iter().map(|(_, endpoint)| endpoint).collect()
}

/// Returns how many selectors there are.
fn seed_selectors(bands: &mut [Band], endpoints: &[Endpoint], bit_cost: f32, effort: Effort) -> usize {
    let palettes: Vec<_> = endpoints.iter().map(|endpoint| endpoint.colors()).collect();
    let count: usize = bands.iter().map(|band| band.blocks.len()).sum();
    let step = count.div_ceil(SAMPLES * effort.selectors) | 1;
    let mut sample: Vec<_> = bands.iter_mut().flat_map(|band| band.blocks.iter_mut().step_by(step)).collect();
    let point = |(id, block): (usize, &&mut Block)| {
        let palette = &palettes[usize::from(block.code.endpoint)];
        dispatch!(effort.vectors, simd => shape(simd, block, palette, effort.emphasis, id))
    };
    let mut points: Vec<_> = sample.par_iter().enumerate().with_min_len(1024).map(point).collect();
    // Rounding to four colours takes some of each cut's gain.
    let costs = Costs { bit: bit_cost, entry: 1.25 * bit_cost * SELECTOR_BITS / step as f32 };
    let clusters = cluster(effort.vectors, &mut points, costs, effort.selectors);
    for (point, &cluster) in points.iter().zip(&clusters) {
        sample[point.id as usize].code.selector = cluster;
    }
    clusters.last().map_or(0, |&last| usize::from(last) + 1)
}

/// Where each texel lies between the palette's darkest and lightest colour.
#[inline(always)]
fn shape<S: Simd>(simd: S, block: &Block, palette: &Palette, emphasis: Emphasis, id: usize) -> Point {
    let texels = Texels::new(simd, &block.texels, emphasis);
    let [darkest, lightest] =
        [palette[0], palette[3]].map(|[r, g, b]| r * emphasis[0] + g * emphasis[1] + b * emphasis[2]);
    let range = lightest - darkest;
    let at = ((texels.greys() - darkest) * (1.0 / range)).max(0.0).min(1.0).to_array();
    let weight = range * range * (1.0 / 48.0) * texels.weights.reduce_sum() * block.weight;
    Point::new(at, weight, 1.0, id)
}
