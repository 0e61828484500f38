//! A scene's look: its sky, post and drifts.

mod drifts;
mod post;
mod samples;
mod sky;

use crate::support::{Project, land};
use bake_viewer::{Camera, Gpu, Options, RgbaImage, Viewer};
use glam::Vec3;

const SIZE: [u32; 2] = [128, 72];
/// An 8 m oak at the origin, and a 2 m boulder beside it.
const OAK: &str = "[layer.oak]\ntable = 'ArtSource/oak.csv'\n";

/// Has the manifest `land`.
fn project(tables: &str) -> Project {
    let project = land::project();
    let table = "variant,x,y,z\ntrees/Oak,0,,0\nrocks/Boulder,6,,0\n";
    land::manifest(project.write("ArtSource/oak.csv", table), tables);
    project
}

fn options(eye: [f32; 3], target: [f32; 3]) -> Options {
    let camera = Some(Camera::new(Vec3::from(eye), Vec3::from(target)));
    Options { camera, size: SIZE, fast: true, ..Default::default() }
}

fn viewer(project: &Project, options: &Options) -> Viewer {
    Viewer::new(&Gpu::headless().unwrap(), options.setup(), &project.bake("land"), options).unwrap()
}

fn picture(viewer: &mut Viewer) -> RgbaImage {
    viewer.picture(SIZE).unwrap().0
}

/// The picture after the manifest has become `tables`.
fn picture_of(viewer: &mut Viewer, project: &Project, options: &Options, tables: &str) -> RgbaImage {
    viewer.reload(&land::manifest(project, tables).bake("land"), options).unwrap();
    picture(viewer)
}

/// The most that any channel of any pixel differs.
fn difference(a: &RgbaImage, b: &RgbaImage) -> u8 {
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

fn mean(image: &RgbaImage) -> Vec3 {
    let sum: Vec3 = image.pixels().map(|pixel| Vec3::from([0, 1, 2].map(|c| f32::from(pixel[c])))).sum();
    sum / (image.width() * image.height()) as f32
}
