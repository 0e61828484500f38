//! Grows the clusters that a LOD keeps until they cover what the full mesh does.
//!
//! The idea is from Cook et al., "Stochastic Simplification of Aggregate Detail" (2007). Here each cluster's growth
//! comes from pictures: it follows the shortfall of its own kind around it. Leaves in a thinned-out core grow,
//! and those on the outline move inward as they grow, so that the crown stays as deep as it was.

use super::candidate::Candidate;
use super::choose::Kept;
use super::cluster::Cluster;
use super::{kinds, views};
use crate::raster::{Camera, Grid, RasterMesh, Render};
use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles, ivec2, vec2, vec4};
use rayon::prelude::*;

const ROUNDS: usize = 4;
/// The side of a neighbourhood, in the pixels of a coarse view.
const CELL: u32 = 6;
/// The range of a cluster's area, over the original's.
const CARD_GROWTH: [f32; 2] = [0.6, 9.0];
const SOLID_GROWTH: [f32; 2] = [0.85, 2.5];

/// Where a crown is thin, the sun shines through it. So it matters where it is one, two and three leaves deep.
/// These are their weights in a card's growth, and in its move.
const DEPTHS: [[f32; 2]; 3] = [[0.0, 1.0], [2.0, 1.0], [1.0, 0.5]];
/// Neighbourhoods that a card moves in a round, if the lack grows from none to all across one.
const STRIDE: f32 = 4.0;

/// In each neighbourhood of one view: the pixels that show each kind of cluster, then those of at least each depth.
type Cover = Vec<Grid<f32>>;

/// A picture, with what is hidden in it.
struct Layers<'a> {
    render: Render<'a>,
    /// How many triangles cover each pixel.
    depths: Vec<u8>,
    /// Each triangle with each pixel that it covers.
    fragments: Vec<[u32; 2]>,
}

impl<'a> Layers<'a> {
    fn new(scene: &'a RasterMesh, camera: &Camera) -> Self {
        let (mut depths, mut fragments) = (vec![0u8; camera.size.element_product() as usize], Vec::new());
        let render = scene.render_watched(camera, true, |triangle, pixel, passes| {
            depths[pixel] = depths[pixel].saturating_add(passes.into());
            fragments.push([triangle as u32, pixel as u32]);
            fragments.truncate(fragments.len() - usize::from(!passes));
        });
        Self { render, depths, fragments }
    }

    fn cover(&self, camera: &Camera, kind_of: impl Fn(usize) -> usize) -> Cover {
        let size = camera.size / CELL + 1;
        let mut cover = vec![Grid::from_fn(size, |_| 0.0); kinds::COUNT + DEPTHS.len()];
        for (pixel, triangle) in self.render.triangles() {
            let cell = (pixel.y / CELL * size.x + pixel.x / CELL) as usize;
            let depth = usize::from(self.depths[(pixel.y * camera.size.x + pixel.x) as usize]);
            cover[kind_of(triangle)].values[cell] += 1.0;
            cover[kinds::COUNT..].iter_mut().take(depth).for_each(|grid| grid.values[cell] += 1.0);
        }
        cover
    }
}

/// What the pixels of one cluster ask of it.
#[derive(Clone, Copy, Default)]
struct Need {
    /// The cover that is wanted around them, and that which is found.
    cover: Vec2,
    /// Toward where more is lacking, in metres.
    pull: Vec3,
    pixels: f32,
}

/// In each neighbourhood: the cover wanted and found, and how the share that is lacking grows to the right and up.
fn lack(wanted: &Grid<f32>, found: &Grid<f32>) -> Grid<Vec4> {
    let both = |at: UVec2| wanted.get(at).zip(found.get(at)).map_or(Vec2::ZERO, |(&a, &b)| vec2(a, b));
    Grid::from_fn(wanted.size, |at| {
        let lack =
            |x, y| both(at.wrapping_add_signed(ivec2(x, y))).dot(vec2(0.5, -0.5)) / (CELL * CELL) as f32;
        both(at).extend(lack(1, 0) - lack(-1, 0)).extend(lack(0, -1) - lack(0, 1))
    })
}

pub struct Grower {
    bounds: [Vec3; 2],
    /// Other views than the clusters were chosen from, in which they would look better than they are.
    views: Vec<(Camera, Cover)>,
    level: Vec<Camera>,
    /// The full mesh's silhouettes in those, with back faces culled, and with them drawn if that differs. A face
    /// turned away is missing from the picture but may not be from the shadow, so it counts for half.
    areas: Vec<(bool, usize)>,
}

fn silhouettes(scene: &RasterMesh, cameras: &[Camera], cull: bool) -> usize {
    cameras.par_iter().map(|camera| scene.render(camera, cull).area()).sum()
}

impl Grower {
    /// `pixel` is the side of one in metres, where silhouettes are measured.
    pub fn new(full: &RasterMesh, clusters: &[Cluster], pixel: f32) -> Self {
        let mut kinds = vec![kinds::SOLID; full.triangles.len()];
        for cluster in clusters {
            cluster.source.iter().for_each(|&triangle| kinds[triangle as usize] = cluster.kind);
        }
        let view =
            |camera: Camera| (camera, Layers::new(full, &camera).cover(&camera, |triangle| kinds[triangle]));
        let (views, level) =
            (views::coarse(full, 0.54).into_par_iter().map(view).collect(), views::level(full, pixel));
        let mut areas = vec![(true, silhouettes(full, &level, true))];
        if full.surfaces.iter().any(|surface| !surface.double_sided) {
            let unculled = silhouettes(full, &level, false);
            areas.extend((unculled > areas[0].1 + areas[0].1 / 100).then_some((false, unculled)));
        }
        Self { bounds: full.extent(), views, level, areas }
    }

    pub fn grow(&self, full: &RasterMesh, clusters: &[Cluster], mut kept: Vec<Kept>) -> Candidate {
        let candidate = |kept: &[Kept]| Candidate::new(full, self.bounds, clusters, kept);
        // Half way to the area of all the cards.
        let area = |cluster: &Cluster| if cluster.is_card() { cluster.lods[0].area } else { 0.0 };
        let left = kept.iter().map(|kept| area(&clusters[kept.cluster])).sum::<f32>();
        let start = (clusters.iter().map(area).sum::<f32>() / left).sqrt().min(CARD_GROWTH[1]);
        kept.iter_mut().filter(|kept| clusters[kept.cluster].is_card()).for_each(|kept| kept.growth = start);
        for _ in 0..ROUNDS {
            self.even_out(&candidate(&kept), clusters, &mut kept);
        }
        self.match_area(clusters, &kept, candidate)
    }

    /// Grows each cluster by what its neighbourhoods lack, and moves a card toward where they lack more.
    fn even_out(&self, candidate: &Candidate, clusters: &[Cluster], kept: &mut [Kept]) {
        let kinds: Vec<usize> = kept.iter().map(|kept| clusters[kept.cluster].kind).collect();
        let views: Vec<_> = self.views.par_iter().map(|view| Self::needs(candidate, &kinds, view)).collect();
        for (index, kept) in kept.iter_mut().enumerate() {
            let (needs, cluster) = (views.iter().map(|view| view[index]), &clusters[kept.cluster]);
            let Vec2 { x: wanted, y: found } = needs.clone().map(|need| need.cover).sum();
            let ratio = if found > 0.0 { (wanted / found).clamp(0.6, 1.6) } else { 1.0 };
            let [least, most] = if cluster.is_card() { CARD_GROWTH } else { SOLID_GROWTH };
            // Parts overlap, so coverage answers growth by less than in proportion.
            kept.growth = (kept.growth * ratio * ratio.sqrt()).clamp(least, most);
            if cluster.is_card() {
                let pull = needs.map(|need| need.pull.extend(need.pixels)).sum::<Vec4>();
                // It hardly leaves the place of the original.
                let room = 0.5 * cluster.lods[0].area.sqrt() * (kept.growth.sqrt() - 1.0).max(0.2);
                kept.shift = (kept.shift + pull.xyz() * STRIDE / pull.w.max(1.0)).clamp_length_max(room);
            }
        }
    }

    /// For each kept cluster.
    fn needs(candidate: &Candidate, kinds: &[usize], (camera, wanted): &(Camera, Cover)) -> Vec<Need> {
        let (layers, owner) =
            (Layers::new(&candidate.scene, camera), |at: usize| candidate.owners[at] as usize);
        let found = layers.cover(camera, |triangle| kinds[owner(triangle)]);
        let lacks: Vec<_> = wanted.iter().zip(&found).map(|(wanted, found)| lack(wanted, found)).collect();
        let mut needs = vec![Need::default(); kinds.len()];
        let mut of_pixels = vec![Vec4::ZERO; layers.depths.len()];
        for (pixel, triangle) in layers.render.triangles() {
            let around = |channel: usize| {
                let around = lacks[channel].sample((pixel.as_vec2() + 0.5) / CELL as f32);
                around.with_xy(around.xy() / (around.x + around.y))
            };
            needs[owner(triangle)].cover += around(kinds[owner(triangle)]).xy();
            // Without any one of its cards, the pixel would no longer have its depth.
            let at = (pixel.y * camera.size.x + pixel.x) as usize;
            let depth = usize::from(layers.depths[at]) - 1;
            if let Some(&[growth, pull]) = DEPTHS.get(depth) {
                of_pixels[at] = around(kinds::COUNT + depth) * vec4(growth, growth, pull, pull);
            }
        }
        for &[triangle, pixel] in &layers.fragments {
            let (owner, own) = (owner(triangle as usize), of_pixels[pixel as usize]);
            if kinds[owner] != kinds::SOLID {
                let need = &mut needs[owner];
                *need = Need {
                    cover: need.cover + own.xy(),
                    pull: need.pull + own.zw().extend(0.0),
                    pixels: need.pixels + 1.0,
                };
            }
        }
        let to_metres = camera.rotation.transpose() * (camera.pixel * CELL as f32);
        needs.iter_mut().for_each(|need| need.pull = to_metres * need.pull);
        needs
    }

    /// Grows or shrinks everything alike until the silhouette has the full mesh's area.
    fn match_area(
        &self,
        clusters: &[Cluster],
        kept: &[Kept],
        candidate: impl Fn(&[Kept]) -> Candidate,
    ) -> Candidate {
        let attempt = |factor: f32| {
            let scale = |&kept: &Kept| {
                // A trunk must not waste away to make up for leaves that have grown.
                let least = if clusters[kept.cluster].is_card() { 0.0 } else { SOLID_GROWTH[0] };
                Kept { growth: (kept.growth * factor).max(least), ..kept }
            };
            let scaled: Vec<_> = kept.iter().map(scale).collect();
            let candidate = candidate(&scaled);
            let found = self.areas.iter().map(|&(cull, _)| silhouettes(&candidate.scene, &self.level, cull));
            let wanted = self.areas.iter().map(|&(_, area)| area).sum::<usize>().max(1);
            (found.sum::<usize>() as f32 / wanted as f32 - 1.0, candidate)
        };
        let (mut factor, mut slope) = (1.0, 0.6);
        let (mut excess, mut candidate) = attempt(factor);
        for _ in 0..4 {
            let next = (factor - excess / slope).clamp(0.5, 2.0);
            if excess.abs() < 0.005 || next == factor {
                break;
            }
            let before = excess;
            (excess, candidate) = attempt(next);
            (factor, slope) = (next, ((excess - before) / (next - factor)).clamp(0.1, 1.5));
        }
        candidate
    }
}
