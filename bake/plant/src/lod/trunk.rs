//! Keeps a trunk a trunk. Left to a simplifier, a tube ends as a spike or a fin, which have much of its surface.

use super::simplify::ClusterLod;
use crate::raster::extent;
use glam::{Vec2, Vec3, Vec3Swizzles};

const CUTS: usize = 10;
/// Where what is cut has less than this share of the thickness at the lowest cut, it is branches, which may go.
const BRANCHES: f32 = 0.45;
/// The range of a simpler form's area in each cut, over the whole's. A triangle in a circle has 0.41.
const AREAS: [f32; 2] = [0.3, 2.5];

/// Level cuts through a solid that stands on the ground.
pub struct Profile(Vec<Section>);

struct Section {
    height: f32,
    /// That the surface encloses there.
    area: f32,
    /// That over the length of its outline.
    thickness: f32,
}

impl Profile {
    pub fn of(whole: &ClusterLod) -> Self {
        let [low, high] = extent(whole.positions.iter().copied()).map(|corner| corner.y);
        let heights = (0..CUTS).map(|cut| low + (high - low) * (cut as f32 + 0.4) / CUTS as f32);
        let mut sections: Vec<_> = heights.map(|height| section(whole, height)).collect();
        let thinnest = BRANCHES * sections[0].thickness;
        sections.retain(|section| section.thickness > thinnest);
        Self(sections)
    }

    pub fn is_kept_by(&self, lod: &ClusterLod) -> bool {
        self.0
            .iter()
            .all(|whole| (AREAS[0]..=AREAS[1]).contains(&(section(lod, whole.height).area / whole.area)))
    }
}

fn section(lod: &ClusterLod, height: f32) -> Section {
    let cut = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| lod.positions[index as usize]);
        let crossing = |rises: bool| {
            let crosses = |[from, to]: &[Vec3; 2]| (from.y < height) == rises && (to.y < height) != rises;
            let [from, to] = [[a, b], [b, c], [c, a]].into_iter().find(crosses)?;
            Some(from.lerp(to, (height - from.y) / (to.y - from.y)).xz())
        };
        crossing(true).zip(crossing(false))
    };
    let lines: Vec<(Vec2, Vec2)> = lod.triangles.iter().filter_map(cut).collect();
    let middle = lines.iter().map(|&(from, to)| from + to).sum::<Vec2>() / (2 * lines.len().max(1)) as f32;
    let area = lines.iter().map(|&(from, to)| (from - middle).perp_dot(to - middle)).sum::<f32>().abs() / 2.0;
    let outline: f32 = lines.iter().map(|&(from, to)| from.distance(to)).sum();
    Section { height, area, thickness: area / outline.max(f32::MIN_POSITIVE) }
}
