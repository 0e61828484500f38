//! A billboard looks the same from every side, and a rendered one like the mesh that it replaces.

use super::report::{Findings, Mismatch};
use crate::Result;
use crate::camera::{Camera, direction};
use crate::lineup::Column;
use crate::render::{Renderer, World};
use crate::view::View;
use bake_bundle::extras::{Keyword, Keywords};
use bake_bundle::index::{Index, Picture};
use glam::{Quat, Vec3};
use image::RgbaImage;

const CIRCLING_TOLERANCE: f32 = 0.03;
const SWITCH_TOLERANCE: f32 = 0.1;
/// Sides that a switch is seen from. Few of them are square on to one of an atlas's views.
const SIDES: usize = 10;
/// The screen that a switch is seen on, in rows of pixels.
const SCREEN: f32 = 1080.0;

/// `world` is a line-up.
pub fn circle(
    found: &mut Findings,
    renderer: &mut Renderer,
    world: &mut World,
    columns: &[&Column],
) -> Result<()> {
    for (column, index) in
        columns.iter().flat_map(|column| column.batches.clone().map(move |index| (column, index)))
    {
        let Some(keywords) = billboard_keywords(world, index).cloned() else { continue };
        found.examined(1);
        let batch = &world.scene.batches[index];
        let (pivot, front) =
            (batch.instances[0].pivot.as_vec3(), Camera::framing(&batch.extras.bounds, Vec3::Z, 1.0));
        let mut sides = Vec::new();
        for turn in (0..6).map(|side| Quat::from_rotation_y((60.0 * side as f32).to_radians())) {
            let [eye, target] = [front.eye, front.target].map(|point| pivot + turn * (point - pivot));
            let mut view = View::alone(index, Camera::new(eye, target));
            // What is meant to change with the side is held still: the page, and the light on its normals.
            world.scene.batches[index].instances[0].rotation = turn;
            if keywords.has(Keyword::NORMAL_MAP) {
                view.sun = turn * view.sun;
            }
            sides.push(Appearance::of(&renderer.picture(world, &view, [64; 2])?.0));
        }
        let mismatch = worst(sides.iter().map(|side| side.against(sides[0])));
        if mismatch.exceeds(CIRCLING_TOLERANCE) {
            let cause =
                format!("the billboard of `{}` changes by {mismatch} as the camera circles it", column.label);
            found.fault(Some(&world.scene.batches[index].name), cause);
        }
    }
    Ok(())
}

/// `world` is a chained line-up.
pub fn switch(
    found: &mut Findings,
    renderer: &mut Renderer,
    world: &World,
    columns: &[&Column],
    index: &Index,
) -> Result<()> {
    for column in columns {
        let is_rendered = index.variants.get(&column.label).and_then(|variant| variant.billboard)
            == Some(Picture::Rendered);
        let keywords = billboard_keywords(world, column.batches.end - 1).filter(|_| is_rendered);
        let (Some(keywords), Some(&distance)) = (keywords, column.distances.last()) else { continue };
        found.examined(1);
        let mut around = |distance| -> Result<Vec<_>> {
            (0..SIDES).map(|side| from_afar(renderer, world, column.batches.start, side, distance)).collect()
        };
        let (mesh, billboard) = (around(0.999 * distance)?, around(1.001 * distance)?);
        // A baked picture has one sun for every side, so only on the whole can it match a mesh under the real one.
        let mismatch = match keywords.has(Keyword::BAKED_LIGHT) {
            true => Appearance::sum(&billboard).against(Appearance::sum(&mesh)),
            false => worst(billboard.iter().zip(mesh).map(|(billboard, mesh)| billboard.against(mesh))),
        };
        found.report.switches.insert(column.label.clone(), mismatch);
        if mismatch.exceeds(SWITCH_TOLERANCE) {
            let cause = format!(
                "at {distance:.0} m the billboard of `{}` differs from its mesh by {mismatch}",
                column.label
            );
            found.fault(Some(&world.scene.batches[column.batches.start].name), cause);
        }
    }
    Ok(())
}

fn billboard_keywords(world: &World, batch: usize) -> Option<&Keywords> {
    let primitives = &world.scene.meshes[world.scene.batches[batch].mesh].primitives;
    let mut keywords =
        primitives.iter().map(|primitive| &world.scene.materials[primitive.material].extras.keywords);
    keywords.find(|keywords| keywords.has(Keyword::BILLBOARD))
}

/// The part of the screen that a batch takes at `distance`, so that the same mips are sampled as there.
fn from_afar(
    renderer: &mut Renderer,
    world: &World,
    batch: usize,
    side: usize,
    distance: f32,
) -> Result<Appearance> {
    let (bounds, pivot) =
        (world.scene.batches[batch].extras.bounds, world.scene.batches[batch].instances[0].pivot.as_vec3());
    let level = direction(360.0 * side as f32 / SIDES as f32, 0.0) * distance + Vec3::Y * bounds.center.y;
    let mut camera = Camera::new(pivot + level.normalize_or_zero() * distance, bounds.center);
    let slope = (1.2 * bounds.radius / distance).clamp(1e-5, 2.0);
    let pixels = SCREEN * slope / (0.5 * camera.field_of_view).to_radians().tan();
    camera.field_of_view = 2.0 * slope.atan().to_degrees();
    let size = [(pixels as u32).clamp(32, 256); 2];
    Ok(Appearance::of(&renderer.picture(world, &View::alone(batch, camera), size)?.0))
}

/// Pixels covered, and the linear luminance of them all.
#[derive(Clone, Copy, Default)]
struct Appearance {
    area: f32,
    light: f32,
}

impl Appearance {
    fn of(picture: &RgbaImage) -> Self {
        let linear = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        let pixel = |pixel: &image::Rgba<u8>| {
            let [r, g, b, area] = pixel.0.map(|c| f32::from(c) / 255.0);
            Self { area, light: area * (0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b)) }
        };
        Self::sum(&picture.pixels().filter(|pixel| pixel[3] > 0).map(pixel).collect::<Vec<_>>())
    }

    fn sum(all: &[Self]) -> Self {
        Self { area: all.iter().map(|one| one.area).sum(), light: all.iter().map(|one| one.light).sum() }
    }

    fn against(self, other: Self) -> Mismatch {
        // The least amounts keep what is blank or black from dividing by zero.
        let area = |one: Self| one.area.max(1.0);
        let brightness = |one: Self| (one.light / area(one)).max(1e-3);
        Mismatch {
            area: area(self) / area(other) - 1.0,
            brightness: brightness(self) / brightness(other) - 1.0,
        }
    }
}

fn worst(mismatches: impl Iterator<Item = Mismatch>) -> Mismatch {
    let further = |a: f32, b: f32| if a.abs() > b.abs() { a } else { b };
    mismatches.fold(Mismatch::default(), |a, b| Mismatch {
        area: further(a.area, b.area),
        brightness: further(a.brightness, b.brightness),
    })
}

impl Mismatch {
    fn exceeds(self, tolerance: f32) -> bool {
        self.area.abs().max(self.brightness.abs()) > tolerance
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:+.1}% in area and {:+.1}% in brightness", 100.0 * self.area, 100.0 * self.brightness)
    }
}
