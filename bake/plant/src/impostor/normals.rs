//! A normal map that lights a billboard as brightly as its mesh, in every mip.
//!
//! Leaves face every way. Their average faces the camera, so a filtered normal map is too bright with the sun
//! behind the camera and too dark with it to the side. Here no normal is averaged: the mesh's own are moved
//! about until neighbours are alike. The picture then has the mesh's mix of directions, and filtering keeps it.

use crate::raster::{Grid, extent};
use bake_texture::RgbaImage;
use glam::{Vec2, Vec3, Vec4, vec3};

/// For each texel that is drawn: a view-space normal, and in W 1 for a leaf or 0 for something opaque.
pub type Normals = Grid<Option<Vec4>>;

/// A direction, and the index of the texel that it belongs to.
type Placed = (Vec3, u32);

/// Alpha tells leaves, which let light through, from bark.
pub fn normal_map(normals: &Normals) -> RgbaImage {
    let texels = filled(normals.map(|normal| normal.map_or(Vec4::ZERO, |normal| normal + Vec4::W))).values;
    let bytes = texels.into_iter().flat_map(|texel| {
        let normal = texel.truncate().normalize_or(Vec3::Z) * 127.5 + 128.0;
        normal.extend((texel.w - 1.0) * 255.0 + 0.5).to_array().map(|value| value as u8)
    });
    RgbaImage::from_vec(normals.size.x, normals.size.y, bytes.collect()).expect("a texel for each cell")
}

/// Gives each cell of zeros the mean of its nearest others, since filtering reads beyond the outline too.
fn filled(grid: Grid<Vec4>) -> Grid<Vec4> {
    if grid.size.max_element() == 1 {
        return grid;
    }
    let counts = grid.map(|&value| f32::from(value != Vec4::ZERO)).halved();
    let mut coarse = grid.halved();
    coarse.values.iter_mut().zip(counts.values).for_each(|(sum, count)| *sum /= count.max(0.25));
    let coarse = filled(coarse);
    let values = grid.cells().map(|(at, &value)| {
        if value == Vec4::ZERO { coarse.get(at / 2).copied().unwrap_or(value) } else { value }
    });
    Grid { size: grid.size, values: values.collect() }
}

/// The same normals, in a smooth order.
pub fn arrange(normals: &Normals) -> Normals {
    // Sums of normals in XYZ, and their coverage in W.
    let levels = normals.map(|normal| normal.map_or(Vec4::ZERO, |normal| normal.with_w(1.0))).pyramid(4);
    let wish = |at: Vec2| {
        let [near, middle, wide] = [1, 2, 3]
            .map(|level| levels[level].sample(at / (1 << level) as f32))
            .map(|sum| sum.truncate() / sum.w);
        // Where leaves agree on nothing, the crown is shaded as a ball: that is how it shadows itself.
        let Vec2 { x, y } = at / normals.size.as_vec2() * 2.0 - 1.0;
        0.3 * near
            + 0.4 * middle
            + 0.3 * wide
            + vec3(x, -y, 1.0 - x * x - y * y) * (1.0 - near.length()).max(0.0)
    };
    let mut arranged = normals.clone();
    // Bark and leaves differ in colour, so each keeps its own normals.
    for kind in [0.0, 1.0] {
        let drawn = (0..).zip(normals.cells()).filter_map(|(index, (at, normal))| {
            let normal = normal.filter(|normal| normal.w == kind)?;
            Some(((wish(at.as_vec2() + 0.5), index), (normal.truncate(), index)))
        });
        let (mut wishes, mut found): (Vec<Placed>, Vec<Placed>) = drawn.unzip();
        pair(&mut wishes, &mut found);
        for ((_, index), (normal, _)) in wishes.into_iter().zip(found) {
            arranged.values[index as usize] = Some(normal.extend(kind));
        }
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
