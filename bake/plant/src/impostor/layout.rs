//! Where each view of each tree goes in the atlas.

use crate::atlas::outline::{Frame, SMALLEST_MIP};
use crate::raster::{Camera, extent};
use bake_bundle::billboard::Views;
use glam::{UVec2, Vec2, Vec3, uvec2, vec2};

/// What all of a tree's views must hold: metres right of and above its pivot.
#[derive(Clone, Copy)]
pub struct Span([Vec2; 2]);

impl Span {
    pub fn of(points: &[Vec3], views: u32) -> Self {
        let seen = (0..views).flat_map(|view| {
            let rotation = Camera::orbit(view as f32 / views as f32, 0.0);
            extent(points.iter().map(|&point| rotation * point))
        });
        Self(extent(seen).map(Vec3::truncate))
    }
}

/// One tree's place on every page.
#[derive(Clone, Copy)]
pub struct Slot {
    origin: UVec2,
    pub size: UVec2,
    /// The pivot, in texels from the slot's top left corner.
    pub foot: Vec2,
    /// The side of a texel in metres.
    pub texel: f32,
}

impl Slot {
    fn new(Span([least, most]): Span, longest: u32) -> Self {
        // Slots begin on whole texels of the smallest mip that matters, and filtering gets room to spread.
        let (step, margin) = ((longest / SMALLEST_MIP).next_multiple_of(4), 2 * (longest / 64).max(1));
        let longest = longest / step * step;
        let texel = (most - least).max_element().max(1e-6) / (longest - margin) as f32;
        let size =
            (((most - least) / texel).round().as_uvec2() + margin).map(|side| side.next_multiple_of(step));
        let middle = (least + most) / 2.0 / texel;
        Self { origin: UVec2::ZERO, size, foot: size.as_vec2() / 2.0 + vec2(-middle.x, middle.y), texel }
    }

    pub fn camera(&self, yaw: f32) -> Camera {
        let corner = vec2(-self.foot.x, self.foot.y) * self.texel;
        Camera { rotation: Camera::orbit(yaw, 0.0), corner, pixel: self.texel, size: self.size }
    }
}

/// A grid of equal pages, one for each view, with every tree on each.
pub struct AtlasLayout {
    pub views: Views,
    pub slots: Vec<Slot>,
    page: UVec2,
}

impl AtlasLayout {
    /// The tightest layout with views `longest` texels long, or as long as fit in an atlas of side `limit`.
    pub fn new(spans: &[Span], count: u32, longest: u32, limit: u32) -> Option<Self> {
        let shorter = |&longest: &u32| (longest > SMALLEST_MIP).then(|| (longest * 7 / 8).max(SMALLEST_MIP));
        std::iter::successors(Some(longest), shorter).find_map(|longest| {
            let slots: Vec<_> = spans.iter().map(|&span| Slot::new(span, longest)).collect();
            let widths = (longest / 2..=limit).step_by(longest as usize / 8);
            let pages = widths.map(|width| shelve(slots.clone(), width));
            let grids = (1..=count).map(|columns| Views { count, grid: [columns, count.div_ceil(columns)] });
            // The longer side counts a little too: a long strip would be shrunk by a limit that a square is under.
            let cost = |size: UVec2| {
                u64::from(size.x) * u64::from(size.y) + u64::from(size.max_element()).pow(2) / 16
            };
            let layouts = pages.filter_map(|(slots, page)| {
                let size = |views: &Views| page * UVec2::from(views.grid);
                let fitting = grids.clone().filter(|views| size(views).max_element() <= limit);
                Some(Self { views: fitting.min_by_key(|views| cost(size(views)))?, slots, page })
            });
            layouts.min_by_key(|layout| cost(layout.size()))
        })
    }

    pub fn size(&self) -> UVec2 {
        self.page * UVec2::from(self.views.grid)
    }

    /// The frame of each view of a tree.
    pub fn frames(&self, tree: usize) -> Vec<Frame> {
        let (Slot { origin, size, .. }, columns) = (self.slots[tree], self.views.grid[0]);
        let corners =
            (0..self.views.count).map(|view| uvec2(view % columns, view / columns) * self.page + origin);
        corners.map(|corner| [corner.x, corner.y, size.x, size.y]).collect()
    }
}

/// Puts slots in rows of up to `width`, the tallest first, and gives the size of the page.
fn shelve(mut slots: Vec<Slot>, width: u32) -> (Vec<Slot>, UVec2) {
    let mut order: Vec<&mut Slot> = slots.iter_mut().collect();
    order.sort_by_key(|slot| std::cmp::Reverse(slot.size.y));
    let (mut next, mut page) = (UVec2::ZERO, UVec2::ZERO);
    for slot in order {
        if next.x + slot.size.x > width {
            next = uvec2(0, page.y);
        }
        slot.origin = next;
        page = page.max(next + slot.size);
        next.x += slot.size.x;
    }
    (slots, page)
}
