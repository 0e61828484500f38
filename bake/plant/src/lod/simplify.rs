//! Ever simpler forms of one cluster, from `meshopt`.

use super::cluster::{Cluster, Plant, area};
use super::probes::Probes;
use super::shading;
use super::trunk::Profile;
use crate::raster::{Vertex, extent};
use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex};
use rustc_hash::FxHashMap;

/// Half a card has a cut through its leaf.
const FEWEST: usize = 2;
/// Up to this many triangles a simplifier can go badly wrong, so a second way is tried too.
const FRAGILE: usize = 64;
/// Normal, UV and colour.
const ATTRIBUTES: usize = 8;

pub struct ClusterLod {
    /// Of all the cluster's vertices, used or not.
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub area: f32,
    /// From 0 to 1: about what share of the cluster's pixels it still gets right.
    pub likeness: f32,
    /// How far its normals are bent toward its faces: see [`shading`].
    pub bend: f32,
}

/// The LODs below the whole cluster.
pub fn simplify(cluster: &Cluster, plant: &Plant) -> Vec<ClusterLod> {
    // Among many small clusters the budget evens out. A large one needs fine steps to fit it.
    let is_large = cluster.lods[0].area > plant.area / 100.0;
    let quarters = if is_large { 3 } else { 2 };
    let fewer = |count: usize| if count > FEWEST { (count * quarters / 4).max(FEWEST) } else { 0 };
    let mut goal = fewer(cluster.lods[0].triangles.len());
    if goal < FEWEST {
        return Vec::new();
    }
    let (mut simplifier, mut lods) = (Simplifier::new(cluster, plant), Vec::<ClusterLod>::new());
    let top = simplifier.welded();
    while goal >= FEWEST {
        // Starting from the last LOD would add up its errors; starting from the top would cost the most.
        let from = lods.iter().rfind(|lod| lod.triangles.len() >= 4 * goal.max(16)).unwrap_or(&top);
        let lod = simplifier.lod(from, goal);
        let count = lod.as_ref().map_or(0, |lod| lod.triangles.len());
        let before = lods.last().unwrap_or(&top).triangles.len();
        lods.extend(lod.filter(|_| count < before));
        if count <= goal + goal / 8 + 1 {
            goal = fewer(goal);
        } else if !std::mem::take(&mut simplifier.keeps_uv_seams) {
            break;
        }
    }
    if cluster.is_footed {
        let profile = Profile::of(&cluster.lods[0]);
        // Fewer faces than a square post's would each be lit quite otherwise.
        let fewest = if is_large { 8 } else { FEWEST };
        lods.retain(|lod| lod.triangles.len() >= fewest && profile.is_kept_by(lod));
    }
    let wanted = shading::alignment(&cluster.lods[0], &cluster.vertices, 0.0);
    for lod in &mut lods {
        lod.bend =
            if cluster.is_faceted { shading::FLAT } else { shading::bend(lod, &cluster.vertices, wanted) };
    }
    lods
}

struct Simplifier<'a> {
    cluster: &'a Cluster,

    probes: Probes,
    weights: [f32; ATTRIBUTES],
    /// Where the cluster is on its texture, if it has one.
    uvs: Option<Vec<Vec3>>,
    /// They give way only once nothing else will. Seams between materials never do.
    keeps_uv_seams: bool,
}

impl<'a> Simplifier<'a> {
    fn new(cluster: &'a Cluster, plant: &Plant) -> Self {
        let whole = &cluster.lods[0];
        let is_textured = |vertex: &Vertex| plant.scene.surfaces[vertex.primitive as usize].map.is_some();
        let is_palette = cluster.paint.as_ref().is_some_and(|paint| paint.is_palette);
        let uvs: Option<Vec<_>> = (!is_palette && cluster.vertices.iter().any(is_textured))
            .then(|| cluster.vertices.iter().map(|vertex| vertex.uv.extend(0.0)).collect());
        let probes = Probes::new(whole, whole.area / plant.area);
        Self {
            cluster,
            probes,
            weights: weights(cluster, uvs.as_deref()),
            keeps_uv_seams: uvs.is_some(),
            uvs,
        }
    }

    /// The whole cluster, without the vertices that differ only in what a simpler form will not use.
    fn welded(&self) -> ClusterLod {
        let (cluster, mut firsts) = (self.cluster, FxHashMap::default());
        let mut first = |index: u32| {
            let Vertex { color, normal, uv, primitive, .. } = cluster.vertices[index as usize];
            let color = cluster.tone(index as usize).extend(color.w);
            let uv = self.uvs.is_some().then(|| uv.to_array().map(f32::to_bits));
            let normal = (!cluster.is_faceted).then(|| normal.to_array().map(f32::to_bits));
            let key =
                (cluster.places[index as usize], primitive, color.to_array().map(f32::to_bits), uv, normal);
            *firsts.entry(key).or_insert(index)
        };
        let triangles = cluster.lods[0].triangles.iter().map(|triangle| triangle.map(&mut first)).collect();
        ClusterLod { positions: cluster.lods[0].positions.clone(), triangles, ..cluster.lods[0] }
    }

    /// The best form with about `goal` triangles, if any is left.
    fn lod(&self, from: &ClusterLod, goal: usize) -> Option<ClusterLod> {
        let mut flags = self.seams();
        let first = self.attempt(from, goal, &flags, SimplifyOptions::None);
        let second = match self.picture() {
            _ if goal > FRAGILE => None,
            Some(uvs) => {
                for corner in corners(uvs) {
                    flags[corner] |= SimplifyVertex::Lock;
                }
                self.attempt(from, goal, &flags, SimplifyOptions::None)
            }
            // Even triangles follow a surface less closely, but do not let what is thin shrink away.
            None => self.attempt(from, goal, &flags, SimplifyOptions::Regularize),
        };
        let merit = |lod: &ClusterLod| lod.likeness - f32::from(lod.triangles.len() > goal + 1);
        first.into_iter().chain(second).max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }

    /// The UVs of a card whose texture is its outline.
    fn picture(&self) -> Option<&[Vec3]> {
        self.uvs.as_deref().filter(|_| self.cluster.is_card())
    }

    fn attempt(
        &self,
        from: &ClusterLod,
        goal: usize,
        flags: &[SimplifyVertex],
        manner: SimplifyOptions,
    ) -> Option<ClusterLod> {
        let (cluster, whole) = (self.cluster, &self.cluster.lods[0]);
        let (mut triangles, mut positions) = (from.triangles.clone(), from.positions.clone());
        let attributes = cluster.vertices.iter().enumerate().map(|(index, &Vertex { normal, uv, .. })| {
            let color = cluster.tone(index);
            [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z]
        });
        let indices = meshopt::simplify_with_update(
            triangles.as_flattened_mut(),
            bytemuck::cast_slice_mut(&mut positions),
            attributes.collect::<Vec<_>>().as_flattened_mut(),
            &self.weights,
            ATTRIBUTES * size_of::<f32>(),
            Some(flags),
            3 * goal,
            f32::MAX,
            SimplifyOptions::Permissive | SimplifyOptions::Sparse | manner,
            None,
        );
        triangles.truncate(indices / 3);
        if triangles.len() < FEWEST {
            return None;
        }
        self.probes.fit(&mut positions, &triangles, &cluster.places);
        if cluster.is_footed {
            keep_footing(&mut positions, &triangles, whole);
        }
        let surface = area(&positions, &triangles);
        // Probes see what is missing, but not what was added, nor a picture that was cropped.
        let shown = self.picture().map_or(1.0, |uvs| area(uvs, &triangles) / area(uvs, &whole.triangles));
        let likeness = self.probes.likeness(&positions, &triangles, cluster.girth / 2.0)
            * (whole.area / surface).min(1.0)
            * shown.min(1.0);
        Some(ClusterLod { positions, triangles, area: surface, likeness, bend: 0.0 })
    }

    /// Marks the differences between vertices at one position that no triangle may span.
    fn seams(&self) -> Vec<SimplifyVertex> {
        let mut flags = vec![SimplifyVertex::None; self.cluster.vertices.len()];
        for (vertex, &place) in self.cluster.vertices.iter().zip(&self.cluster.places) {
            let first = &self.cluster.vertices[place as usize];
            if vertex.primitive != first.primitive || (self.keeps_uv_seams && vertex.uv != first.uv) {
                flags[place as usize] = SimplifyVertex::Protect;
            }
        }
        self.cluster.places.iter().map(|&place| flags[place as usize]).collect()
    }
}

/// Weights that make each attribute's error a distance on the cluster.
fn weights(cluster: &Cluster, uvs: Option<&[Vec3]>) -> [f32; ATTRIBUTES] {
    let whole = &cluster.lods[0];
    let shade = cluster.girth / whole.area.sqrt();
    let normal = if cluster.is_faceted { 0.0 } else { 0.3 * shade };
    // A card's texture is its outline. On bark, a texture that slides is hardly seen.
    let uv = if cluster.is_card() { 0.3 } else { 0.05 };
    let uv = uvs
        .map(|uvs| area(uvs, &whole.triangles))
        .filter(|&area| area > 1e-8)
        .map_or(0.0, |area| uv / area.sqrt());
    [normal, normal, normal, uv, uv, shade, shade, shade]
}

/// Four vertices that span most of a card's picture. While they stay, no edge cuts through the leaf.
fn corners(uvs: &[Vec3]) -> [usize; 4] {
    let uv = |index: usize| uvs[index].truncate();
    let most = |measure: &dyn Fn(Vec2) -> f32| {
        (0..uvs.len()).max_by(|&a, &b| measure(uv(a)).total_cmp(&measure(uv(b)))).unwrap_or(0)
    };
    let start = most(&|other| other.distance_squared(uv(0)));
    let end = most(&|other| other.distance_squared(uv(start)));
    let across = (uv(end) - uv(start)).perp();
    [start, end, most(&|other| other.dot(across)), most(&|other| -other.dot(across))]
}

/// Stretches a simpler trunk down to where the `whole` one stood.
fn keep_footing(positions: &mut [Vec3], triangles: &[[u32; 3]], whole: &ClusterLod) {
    let [low, high] = extent(triangles.as_flattened().iter().map(|&index| positions[index as usize]))
        .map(|corner| corner.y);
    let stretch = (high - extent(whole.positions.iter().copied())[0].y) / (high - low);
    if (1.0..2.0).contains(&stretch) {
        positions.iter_mut().for_each(|position| position.y = high - (high - position.y) * stretch);
    }
}
