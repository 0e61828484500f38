//! Draws first the pieces that are most often in front, so that the depth test spares the work on those behind.

use super::pieces;
use crate::raster::{Camera, RasterMesh};
use bake_build::{Context, Result};
use bake_import::model::{Material, Mesh};
use rayon::prelude::*;

/// Pieces keep their order within a class, because neighbours compress better together.
const CLASSES: usize = 8;
/// Fewer hide little of each other.
const FEWEST_PIECES: usize = 16;
/// Rendering more would show in the bake's time.
const MOST_TRIANGLES: usize = 100_000;
const VIEWS: usize = 10;
/// What each piece gets in each view, in the mean.
const PIXELS: f32 = 8.0;

/// `is_ordered` is by material. Cards count as solid, so that painting a picture moves none.
pub fn outside_first(context: &Context, mesh: &mut Mesh, is_ordered: &[bool]) -> Result<()> {
    if mesh.triangles() > MOST_TRIANGLES || !mesh.primitives.iter().any(|own| is_ordered[own.material]) {
        return Ok(());
    }
    let pieces: Vec<_> = mesh.primitives.iter().map(pieces::numbers).collect();
    let ordered = (0..pieces.len())
        .filter(|&i| is_ordered[mesh.primitives[i].material] && pieces[i].1 >= FEWEST_PIECES);
    let ordered: Vec<_> = ordered.collect();
    if ordered.is_empty() {
        return Ok(());
    }
    let scene = RasterMesh::new(context, mesh, &vec![Material::default(); is_ordered.len()])?;
    let counts = seen_and_spanned(&scene, pieces.iter().map(|(_, count)| count).sum());
    let firsts =
        pieces.iter().scan(0, |next, (numbers, _)| Some(std::mem::replace(next, *next + numbers.len())));
    let firsts: Vec<_> = firsts.collect();
    for index in ordered {
        let (primitive, (numbers, count)) = (&mut mesh.primitives[index], &pieces[index]);
        let mut sums = vec![[0, 1]; *count];
        for (&number, counts) in numbers.iter().zip(&counts[firsts[index]..]) {
            let [seen, spanned] = &mut sums[number as usize];
            (*seen, *spanned) = (*seen + counts[0], *spanned + counts[1]);
        }
        let shares: Vec<_> = sums.iter().map(|&[seen, spanned]| seen as f32 / spanned as f32).collect();
        let mut falling = shares.clone();
        falling.sort_by(|a, b| b.total_cmp(a));
        let class =
            |number: u32| falling.partition_point(|&other| other > shares[number as usize]) * CLASSES / count;
        let mut triangles: Vec<_> = numbers.iter().zip(primitive.indices.as_chunks::<3>().0).collect();
        triangles.sort_by_cached_key(|&(&number, _)| class(number));
        let indices: Vec<_> = triangles.into_iter().flat_map(|(_, &triangle)| triangle).collect();
        *primitive = primitive.subset(&indices);
    }
    Ok(())
}

/// For each triangle: the pixels in which it is in front, and all that it spans.
fn seen_and_spanned(scene: &RasterMesh, pieces: usize) -> Vec<[u32; 2]> {
    let area = |&triangle: &[u32; 3]| {
        let [a, b, c] = scene.corners(triangle);
        (b - a).cross(c - a).length() / 2.0
    };
    // Half of a face's area shows, in the mean over the directions.
    let pixel = (scene.triangles.iter().map(area).sum::<f32>() / (2.0 * PIXELS * pieces as f32)).sqrt();
    let pixel = pixel.clamp(scene.size() / 256.0, scene.size() / 32.0).max(1e-20);
    let count = |view: usize| {
        // From a little below to well above, where players are.
        let rotation = Camera::orbit(view as f32 * 0.382, (view as f32 + 0.5) / VIEWS as f32 * 0.18 - 0.06);
        let (camera, mut counts) =
            (Camera::framing(&scene.positions, rotation, pixel, 0), vec![[0; 2]; scene.triangles.len()]);
        let render = scene.render_watched(&camera, false, |triangle, _, _| counts[triangle][1] += 1);
        render.triangles().for_each(|(_, triangle)| counts[triangle][0] += 1);
        counts
    };
    let add = |mut sums: Vec<[u32; 2]>, counts: Vec<[u32; 2]>| {
        sums.as_flattened_mut().iter_mut().zip(counts.as_flattened()).for_each(|(sum, count)| *sum += count);
        sums
    };
    (0..VIEWS).into_par_iter().map(count).reduce_with(add).unwrap_or_default()
}
