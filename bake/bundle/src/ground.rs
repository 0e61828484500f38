//! The ground: the one height function that makes the terrain's mesh and seats every plant.

use crate::{Aabb, Malformed};
use glam::{DVec2, DVec3, UVec2, Vec2, dvec2, dvec3};

/// The corners of a square's two triangles, as steps along X and Z, counter-clockwise from above.
/// They meet on the diagonal from the square's least corner to its greatest.
pub const SQUARE: [[u32; 2]; 6] = [[0, 0], [0, 1], [1, 1], [0, 0], [1, 1], [1, 0]];

/// A grid of heights centred on the origin, or a window on one; see [`crate::index::GroundGrid`].
#[derive(Clone, Debug, PartialEq)]
pub struct Ground {
    size: DVec2,
    squares: UVec2,
    squares_per_metre: DVec2,
    /// The least and greatest corner that it has the height of.
    held: [UVec2; 2],
    heights: Vec<f32>,
}

/// The drawn triangle at some place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    pub height: f64,
    /// The rise for each metre along X and Z.
    pub gradient: DVec2,
}

impl Surface {
    pub fn normal(&self) -> DVec3 {
        dvec3(-self.gradient.x, 1.0, -self.gradient.y).normalize()
    }
}

impl Ground {
    /// `heights` run X fastest, from the corner of least X and Z.
    pub fn new(size: Vec2, samples: [u32; 2], heights: Vec<f32>) -> Result<Self, Malformed> {
        let [columns, rows] = samples.map(u64::from);
        if columns.min(rows) < 2 || columns * rows != heights.len() as u64 {
            let count = heights.len();
            return Err(Malformed(format!("{count} heights do not make a ground of {columns} x {rows}")));
        }
        if !size.is_finite() || size.min_element() <= 0.0 {
            return Err(Malformed(format!("the ground cannot be {size} metres in size")));
        }
        let (size, squares) = (size.as_dvec2(), UVec2::from(samples) - 1);
        Ok(Self {
            size,
            squares,
            squares_per_metre: squares.as_dvec2() / size,
            held: [UVec2::ZERO, squares],
            heights,
        })
    }

    /// The part of a grid from corner `first` to `last`, level until it is [`Self::set`]. Beyond that part, it has
    /// the heights of its nearest edge.
    pub fn window(size: Vec2, squares: UVec2, first: UVec2, last: UVec2) -> Self {
        let (size, heights) =
            (size.as_dvec2(), vec![0.0; (last - first + 1).as_usizevec2().element_product()]);
        Self { size, squares, squares_per_metre: squares.as_dvec2() / size, held: [first, last], heights }
    }

    /// The window that holds every square under `rect`.
    pub fn around(size: Vec2, squares: UVec2, rect: Aabb<DVec2>) -> Self {
        let [first, last] = Self::corners_around(size, squares, rect);
        Self::window(size, squares, first, last)
    }

    /// The least and greatest corner of [`Self::around`].
    pub fn corners_around(size: Vec2, squares: UVec2, rect: Aabb<DVec2>) -> [UVec2; 2] {
        let corner = |at: DVec2| (at / size.as_dvec2() + 0.5) * squares.as_dvec2();
        let first = (corner(rect.min) - 1e-6).as_uvec2().min(squares - 1);
        [first, (corner(rect.max) + 1.000001).as_uvec2().clamp(first + 1, squares)]
    }

    /// Does nothing outside the window.
    #[inline]
    pub fn set(&mut self, corner: UVec2, height: f32) {
        if corner.cmpge(self.held[0]).all() && corner.cmple(self.held[1]).all() {
            let index = self.index(corner);
            self.heights[index] = height;
        }
    }

    /// How many squares there are along X and Z.
    pub fn squares(&self) -> UVec2 {
        self.squares
    }

    /// X and Z of the whole grid.
    pub fn rect(&self) -> Aabb<DVec2> {
        Aabb::centered(DVec2::ZERO, 0.5 * self.size)
    }

    /// The vertex at a column and row, each from 0 to [`Self::squares`].
    pub fn vertex(&self, corner: UVec2) -> DVec3 {
        let at = (corner.as_dvec2() / self.squares.as_dvec2() - 0.5) * self.size;
        dvec3(at.x, self.height(corner), at.y)
    }

    /// The triangle at X and Z. Beyond the terrain, that of its nearest edge.
    #[inline]
    pub fn surface(&self, at: DVec2) -> Surface {
        let grid = (at + 0.5 * self.size) * self.squares_per_metre;
        let grid = grid.clamp(DVec2::ZERO, self.squares.as_dvec2());
        let square = grid.as_uvec2().min(self.squares - 1);
        let within = grid - square.as_dvec2();
        let (first, last) = (self.height(square), self.height(square + 1));
        let rise = if within.x >= within.y {
            let middle = self.height(square + UVec2::X);
            dvec2(middle - first, last - middle)
        } else {
            let middle = self.height(square + UVec2::Y);
            dvec2(last - middle, middle - first)
        };
        Surface { height: first + rise.dot(within), gradient: rise * self.squares_per_metre }
    }

    /// The least and greatest height.
    pub fn extremes(&self) -> [f32; 2] {
        crate::stream::extremes(&self.heights, 1).map(|extreme| extreme[0])
    }

    /// That of [`Self::vertex`].
    #[inline]
    pub fn height(&self, corner: UVec2) -> f64 {
        self.heights[self.index(corner.max(self.held[0]).min(self.held[1]))].into()
    }

    #[inline]
    fn index(&self, corner: UVec2) -> usize {
        let [first, last] = self.held;
        (corner.y - first.y) as usize * ((last.x - first.x) as usize + 1) + (corner.x - first.x) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Vec3Swizzles, uvec2, vec2};

    #[test]
    fn the_surface_is_the_drawn_triangle() {
        let heights = (0..12).map(|i| (i * i * 7 % 11) as f32).collect();
        let ground = Ground::new(vec2(30.0, 8.0), [4, 3], heights).unwrap();
        for square in (0..6).map(|i| uvec2(i % 3, i / 3)) {
            for triangle in SQUARE.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|step| ground.vertex(square + UVec2::from(step)));
                let point = a * 0.2 + b * 0.5 + c * 0.3;
                let surface = ground.surface(point.xz());
                assert!((surface.height - point.y).abs() < 1e-9);
                assert!(surface.normal().abs_diff_eq((b - a).cross(c - a).normalize(), 1e-9));
            }
        }
        assert_eq!(ground.surface(dvec2(99.0, 99.0)).height, ground.vertex(uvec2(3, 2)).y);
    }

    #[test]
    fn a_grid_that_does_not_match_its_heights_is_refused() {
        assert!(Ground::new(Vec2::ONE, [2, 2], vec![0.0; 3]).is_err());
        assert!(Ground::new(Vec2::ONE, [1, 4], vec![0.0; 4]).is_err());
        assert!(Ground::new(Vec2::ZERO, [2, 2], vec![0.0; 4]).is_err());
    }
}
