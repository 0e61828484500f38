//! Where a tree is in its frame: the foot of its trunk, and the smallest quad that clips none of it.
//!
//! Coordinates are texels of the full-size picture, from the frame's top left corner.

use bake_texture::{Alpha, RgbaImage, Wrap};
use glam::{UVec2, Vec2, uvec2, vec2};

/// X, y, width and height in texels.
pub type Frame = [u32; 4];

/// A quad holds every mip in which its frame is at least this long.
pub const SMALLEST_MIP: u32 = 16;

/// How far compression may raise alpha, on the scale of 255.
const COMPRESSION_SLACK: f32 = 8.0;

/// A small mip is read along this many rows, since filtering rounds its outline between the texels.
const LEAST_ROWS: u32 = 256;

/// The levels of an atlas, as the GPU will get them.
pub struct Mips {
    size: UVec2,
    levels: Vec<RgbaImage>,
    threshold: f32,
}

impl Mips {
    pub fn new(picture: RgbaImage, frames: &[Frame], cutoff: f32, max_size: u32) -> Self {
        let settings = bake_texture::Settings {
            alpha: Alpha::Cutout { cutoff },
            wrap: [Wrap::Clamp; 2],
            frames: frames.to_vec(),
            max_size,
            ..Default::default()
        };
        let threshold = (cutoff * 255.0 - COMPRESSION_SLACK).max(cutoff * 127.0);
        Self { size: picture.dimensions().into(), levels: bake_texture::mips(picture, &settings), threshold }
    }

    /// A trapezoid with a level top and bottom around what is drawn of any of `frames`, which are of one size.
    /// It stays inside the frame. Corners run bottom left, bottom right, top right, top left.
    pub fn fit(&self, frames: &[Frame]) -> [Vec2; 4] {
        let size = uvec2(frames[0][2], frames[0][3]).as_vec2();
        let mut points = Vec::new();
        for (index, level) in self.levels.iter().enumerate() {
            let scale = UVec2::from(level.dimensions()).as_vec2() / self.size.as_vec2();
            // A frame of 15.5 texels touches 16.
            if index == 0 || (size * scale).max_element() > (SMALLEST_MIP - 1) as f32 {
                frames.iter().for_each(|&frame| self.trace(level, scale, frame, &mut points));
            }
        }
        if points.is_empty() {
            points = vec![Vec2::ZERO, size.with_x(0.0), size.with_y(0.0), size];
        }
        points.iter_mut().for_each(|point| *point = point.clamp(Vec2::ZERO, size));
        let [top, bottom] =
            [f32::min, f32::max].map(|pick| points.iter().map(|p| p.y).fold(points[0].y, pick));
        let from_edge = |edge: f32| {
            let inset = |p: &Vec2| vec2((p.x - edge).abs(), (p.y - top) / (bottom - top));
            side(&points.iter().map(inset).collect::<Vec<_>>()).map(|inset| (edge - inset).abs())
        };
        let (left, right) = (from_edge(0.0), from_edge(size.x));
        [vec2(left[1], bottom), vec2(right[1], bottom), vec2(right[0], top), vec2(left[0], top)]
    }

    /// Adds points around what passes the cutoff in one level, under bilinear filtering.
    fn trace(&self, level: &RgbaImage, scale: Vec2, [x, y, width, height]: Frame, points: &mut Vec<Vec2>) {
        let origin = uvec2(x, y).as_vec2() * scale;
        let end = uvec2(x + width, y + height).as_vec2() * scale;
        let (first, last) = (origin.as_uvec2(), end.ceil().as_uvec2().min(level.dimensions().into()) - 1);
        let rows = (last.y + 1 - first.y).max(LEAST_ROWS);
        let step = (end.y - origin.y) / rows as f32;
        for row in 0..rows {
            let v = origin.y + (row as f32 + 0.5) * step;
            let between = (v - 0.5).clamp(first.y as f32, last.y as f32);
            let (above, below) = (between as u32, (between as u32 + 1).min(last.y));
            let alpha = |x: u32| {
                let [above, below] = [above, below].map(|y| f32::from(level[(x, y)][3]));
                above + (below - above) * (between - between as u32 as f32)
            };
            let mut passing = (first.x..=last.x).filter(|&x| alpha(x) >= self.threshold);
            let Some(left) = passing.next() else { continue };
            let right = passing.next_back().unwrap_or(left);
            let reach = |inside: u32, outside: Option<u32>| {
                outside.map_or(0.5, |outside| {
                    (alpha(inside) - self.threshold) / (alpha(inside) - alpha(outside))
                })
            };
            let left = left as f32 + 0.5 - reach(left, (left > first.x).then(|| left - 1));
            let right = right as f32 + 0.5 + reach(right, (right < last.x).then_some(right + 1));
            let corners = [left, right].into_iter().flat_map(|u| [vec2(u, v - step), vec2(u, v + step)]);
            points.extend(corners.map(|corner| (corner - origin) / scale));
        }
    }
}

/// How far in from the frame's edge a quad's side can be at its top and bottom. Each point has its distance from
/// that edge in x, and in y how far down the quad it is, from 0 to 1.
fn side(points: &[Vec2]) -> [f32; 2] {
    let touching = |slope: f32| {
        let top = points.iter().map(|p| p.x - slope * p.y).fold(f32::INFINITY, f32::min);
        [top, top + slope]
    };
    // Steeper than these, one end of the side would leave the frame.
    let steepest = |y: fn(&Vec2) -> f32| {
        points.iter().filter(|p| y(p) > 0.0).map(|p| p.x / y(p)).fold(f32::INFINITY, f32::min)
    };
    let (mut low, mut high) = (-steepest(|p| 1.0 - p.y), steepest(|p| p.y));
    // The area saved is concave in the slope.
    let saved = |slope| touching(slope).iter().sum::<f32>();
    for _ in 0..24 {
        let third = (high - low) / 3.0;
        if saved(low + third) < saved(high - third) { low += third } else { high -= third }
    }
    touching(low).map(|inset| inset.max(0.0))
}

/// Where a tree stands, and how tall it is.
pub struct Stance {
    pub foot: Vec2,
    pub height: f32,
}

/// `None` for an empty frame.
pub fn stance(picture: &RgbaImage, [x, y, width, height]: Frame, cutoff: f32) -> Option<Stance> {
    let drawn = |row: u32| {
        (0..width).filter(move |column| f32::from(picture[(x + column, y + row)][3]) >= cutoff * 255.0)
    };
    let rows: Vec<u32> = (0..height).filter(|&row| drawn(row).next().is_some()).collect();
    // A stray speck in the margin is neither foot nor top: those end a band of rows without a gap.
    let band = rows.len().div_ceil(50).max(1);
    let mut bands = rows.windows(band).filter(|rows| (rows[band - 1] - rows[0]) as usize == band - 1);
    let highest = bands.next().or((!rows.is_empty()).then_some(&rows))?;
    let lowest = bands.next_back().unwrap_or(highest);
    let columns: Vec<u32> = lowest.iter().flat_map(|&row| drawn(row)).collect();
    let middle = columns.iter().map(|&column| f64::from(column) + 0.5).sum::<f64>() / columns.len() as f64;
    let bottom = lowest[lowest.len() - 1] + 1;
    Some(Stance { foot: vec2(middle as f32, bottom as f32), height: (bottom - highest[0]) as f32 })
}
