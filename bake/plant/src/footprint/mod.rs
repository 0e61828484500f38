//! Finds which parts of its pictures a variant shows, so that their mips can keep each part's look.
//!
//! A texture is keyed by its footprint and not by its meshes, so an edit that leaves the footprint alone costs no
//! more than finding that out.

mod fill;
mod opacity;
mod outline;
mod paint;

use bake_build::{Action, Context, Executor, Result, Stored};
use bake_import::model::{Mesh, Model, Primitive};
use bake_texture::{Footprint, Island, Wrap};
use glam::Affine2;
use opacity::Opacity;
use paint::Canvas;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// How a material lays a picture on a variant's triangles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mapping {
    /// An index into the variant's materials.
    pub material: usize,
    pub set: usize,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    pub is_cutout: bool,
    /// Whether the alpha test counts that of the vertex colours.
    pub has_vertex_alpha: bool,
}

/// What is shown of a picture.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Shown {
    Nothing,
    Part(Stored<Footprint>),
    Whole,
}

#[derive(Serialize, Deserialize)]
struct FindFootprints {
    geometry: Vec<Stored<Mesh>>,
    mappings: Vec<Mapping>,
}

impl Action for FindFootprints {
    const STAGE: &'static str = "islands";
    type Output = Vec<Shown>;

    fn run(&self, context: &Context) -> Result<Vec<Shown>> {
        let lods = Model::load(context, &self.geometry, &[])?.lods;
        let find = |mapping: &Mapping| {
            let is_user = |primitive: &&Primitive| primitive.materials().any(|own| own == mapping.material);
            let users: Vec<_> = lods.iter().flat_map(|mesh| &mesh.primitives).filter(is_user).collect();
            footprint(&users, mapping)
        };
        let footprints: Vec<_> = self.mappings.par_iter().map(find).collect();
        footprints.into_iter().map(|footprint| shown(context, footprint)).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct JoinFootprints {
    parts: Vec<Stored<Footprint>>,
    has_whole: bool,
    is_cutout: bool,
}

impl Action for JoinFootprints {
    const STAGE: &'static str = "shared islands";
    type Output = Shown;

    fn run(&self, context: &Context) -> Result<Shown> {
        let parts = self.parts.iter().map(|&part| context.load(part)).collect::<Result<Vec<_>>>()?;
        let whole = self.has_whole.then(Footprint::whole);
        shown(
            context,
            joined(&Vec::from_iter(parts.iter().map(|part| &**part).chain(&whole)), self.is_cutout),
        )
    }
}

/// What a variant's meshes show through each of `mappings`.
pub fn find(
    executor: &Executor,
    item: &str,
    lods: &[Stored<Mesh>],
    mappings: &[Mapping],
) -> Result<Vec<Shown>> {
    if mappings.is_empty() {
        return Ok(Vec::new());
    }
    executor.run(item, FindFootprints { geometry: lods.to_vec(), mappings: mappings.to_vec() })
}

/// The footprint of all who share a picture. `None` stands for the whole of it.
pub fn join(
    executor: &Executor,
    item: &str,
    all: &[Shown],
    is_cutout: bool,
) -> Result<Option<Stored<Footprint>>> {
    let part = |shown: &Shown| if let Shown::Part(part) = *shown { Some(part) } else { None };
    let mut parts: Vec<_> = all.iter().filter_map(part).collect();
    parts.sort_by_key(|part| part.blob);
    parts.dedup_by_key(|part| part.blob);
    match (&parts[..], all.iter().any(|shown| matches!(shown, Shown::Whole))) {
        (&[only], false) => Ok(Some(only)),
        (_, has_whole) if parts.is_empty() || has_whole && !is_cutout => Ok(None),
        (_, has_whole) => Ok(part(&executor.run(item, JoinFootprints { parts, has_whole, is_cutout })?)),
    }
}

fn shown(context: &Context, footprint: Footprint) -> Result<Shown> {
    Ok(match footprint {
        _ if footprint.islands.is_empty() => Shown::Nothing,
        _ if footprint == Footprint::whole() => Shown::Whole,
        _ => Shown::Part(context.put(footprint)?),
    })
}

fn footprint(primitives: &[&Primitive], mapping: &Mapping) -> Footprint {
    let outlines = outline::distinct(primitives, mapping);
    let rows = fill::rows_for(&outlines);
    let mut canvas = Canvas::new(rows, mapping.is_cutout);
    for outline in &outlines {
        if canvas.is_done() {
            break;
        }
        canvas.add(&fill::spans(&outline.edges, rows, mapping.wrap), &outline.opacity);
    }
    canvas.finish()
}

fn joined(parts: &[&Footprint], is_cutout: bool) -> Footprint {
    let rows = parts.iter().map(|part| part.rows).max().unwrap_or(1);
    let mut islands = Vec::new();
    for part in parts {
        let times = rows / part.rows;
        for Island { spans, opacity } in &part.islands {
            let repeated =
                |&[row, start, end]: &[u16; 3]| (0..times).map(move |i| [row * times + i, start, end]);
            let mut spans: Vec<_> = spans.iter().flat_map(repeated).collect();
            spans.sort();
            islands.push((Reverse(Island::cells(&spans)), spans, opacity));
        }
    }
    islands.sort();
    let mut canvas = Canvas::new(rows, is_cutout);
    islands.iter().for_each(|(_, spans, opacity)| canvas.add(spans, &Opacity::of_grid(opacity)));
    canvas.finish()
}
