//! A tier's ground, read from the heightmap as it is needed, so that it is never in memory whole.

use super::decode::Heightmap;
use bake_bundle::ground::Ground;
use bake_bundle::tiles::Rect;
use glam::{DVec2, UVec2, Vec2, uvec2};
use rayon::prelude::*;

pub struct Sampled<'a> {
    pub map: &'a Heightmap,
    pub size: Vec2,
    pub squares: UVec2,
}

impl Sampled<'_> {
    #[inline(always)]
    pub fn height(&self, corner: UVec2) -> f64 {
        self.map.height(self.squares, corner).into()
    }

    /// Right within `rect`.
    pub fn window(&self, rect: Rect) -> Ground {
        let [first, last] = Ground::corners_around(self.size, self.squares, rect);
        let mut window = Ground::window(self.size, self.squares, first, last);
        let corners = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| uvec2(x, z)));
        corners.for_each(|corner| window.set(corner, self.height(corner) as f32));
        window
    }

    pub fn height_at(&self, at: DVec2) -> f64 {
        self.window(Rect { min: at, max: at }).surface(at).height
    }

    /// The least and greatest height.
    pub fn extremes(&self) -> [f32; 2] {
        let both = |[a, b]: [f32; 2], [c, d]: [f32; 2]| [a.min(c), b.max(d)];
        let none = [f32::MAX, f32::MIN];
        let row = |z| (0..=self.squares.x).map(|x| [self.height(uvec2(x, z)) as f32; 2]).fold(none, both);
        (0..=self.squares.y).into_par_iter().map(row).reduce(|| none, both)
    }
}
