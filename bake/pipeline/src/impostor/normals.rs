//! A normal map that lights a billboard as brightly as its mesh, in every mip.
//!
//! Leaves face every way. Their average faces the camera, so a filtered normal map is too bright with the sun
//! behind the camera and too dark with it to the side. Here no normal is averaged: the mesh's own are moved
//! about until neighbours are alike. The picture then has the mesh's mix of directions, and filtering keeps it.

use crate::raster::{Grid, extent};
use bake_texture::RgbaImage;
use glam::{UVec2, Vec2, Vec3, Vec4, vec3};

/// A view-space normal for each texel that is drawn.
pub type Normals = Grid<Option<Vec3>>;

/// A direction, and the index of the texel that it belongs to.
type Placed = (Vec3, u32);

pub fn normal_map(normals: &Normals) -> RgbaImage {
    let arranged = arrange(normals);
    // Filtering reads beyond the outline too.
    let around = pyramid(&arranged);
    let texels = arranged.cells().flat_map(|(at, normal)| {
        let near = || (1..around.len()).map(|level| blurred(&around, level, at)).find(|sum| sum.w > 0.0);
        let normal = normal.or_else(|| near()?.truncate().try_normalize()).unwrap_or(Vec3::Z);
        (normal * 127.5 + 128.0).extend(255.0).to_array().map(|value| value as u8)
    });
    RgbaImage::from_vec(normals.size.x, normals.size.y, texels.collect()).expect("a texel for each cell")
}

fn arrange(normals: &Normals) -> Normals {
    let drawn =
        || (0..).zip(normals.cells()).filter_map(|(index, (at, normal))| Some((index, at, (*normal)?)));
    let (levels, size) = (pyramid(normals), normals.size.as_vec2());
    let wish = |at: UVec2| {
        let mean = |level| {
            let sum = blurred(&levels, level, at);
            sum.truncate() / sum.w
        };
        // Where leaves agree on nothing, the crown is shaded as a ball: that is how it shadows itself.
        let Vec2 { x, y } = (at.as_vec2() + 0.5) / size * 2.0 - 1.0;
        let (near, wide) = (mean(1), mean(3));
        0.3 * near
            + 0.4 * mean(2)
            + 0.3 * wide
            + vec3(x, -y, 1.0 - x * x - y * y) * (1.0 - near.length()).max(0.0)
    };
    let mut wishes: Vec<Placed> = drawn().map(|(index, at, _)| (wish(at), index)).collect();
    let mut found: Vec<Placed> = drawn().map(|(index, _, normal)| (normal, index)).collect();
    pair(&mut wishes, &mut found);
    let mut arranged = normals.clone();
    for ((_, index), (normal, _)) in wishes.into_iter().zip(found) {
        arranged.values[index as usize] = Some(normal);
    }
    arranged
}

/// Orders both lists so that like meets like, by halving them at the median again and again.
fn pair(wishes: &mut [Placed], found: &mut [Placed]) {
    if found.len() < 2 {
        return;
    }
    let [least, most] = extent(found.iter().map(|normal| normal.0));
    let (axis, middle) = ((most - least).max_position(), found.len() / 2);
    let order = |a: &Placed, b: &Placed| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1));
    wishes.select_nth_unstable_by(middle, order);
    found.select_nth_unstable_by(middle, order);
    pair(&mut wishes[..middle], &mut found[..middle]);
    pair(&mut wishes[middle..], &mut found[middle..]);
}

/// Sums of normals in XYZ, and their coverage in W.
fn pyramid(normals: &Normals) -> Vec<Grid<Vec4>> {
    normals.map(|normal| normal.map_or(Vec4::ZERO, |normal| normal.extend(1.0))).pyramid(6)
}

fn blurred(levels: &[Grid<Vec4>], level: usize, at: UVec2) -> Vec4 {
    levels[level].sample((at.as_vec2() + 0.5) / (1 << level) as f32)
}
