//! A mesh's UV islands, as the edges around them.

use super::Mapping;
use super::opacity::Opacity;
use bake_bundle::gltf::Mode;
use bake_import::model::Primitive;
use bake_import::model::pieces::Sets;
use bake_texture::Footprint;
use glam::Vec2;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

/// A UV in steps of one over [`Footprint::COLUMNS`], before it wraps.
pub type Point = [i32; 2];

/// All the islands of one shape and place.
pub struct Outline {
    /// They wind once around each layer of triangles. A line or point has an edge there and one back.
    pub edges: Vec<[Point; 2]>,
    pub opacity: Opacity,
}

/// One island, while its triangles are counted.
struct Found {
    edges: Vec<[Point; 2]>,
    /// Twice over.
    area: i128,
    ends: [Point; 2],
}

/// The largest first. Most of a plant's cards show the same few.
pub fn distinct(primitives: &[&Primitive], mapping: &Mapping) -> Vec<Outline> {
    let mut all = BTreeMap::new();
    primitives.iter().for_each(|primitive| add(primitive, mapping, &mut all));
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|&(_, (area, _))| Reverse(area));
    all.into_iter().map(|(edges, (_, opacity))| Outline { edges, opacity }).collect()
}

fn add(primitive: &Primitive, mapping: &Mapping, all: &mut BTreeMap<Vec<[Point; 2]>, (i128, Opacity)>) {
    let (count, uvs) = (primitive.positions.len(), primitive.uvs(mapping.set));
    let uv = |vertex: usize| mapping.transform.transform_point2(uvs.map_or(Vec2::ZERO, |uvs| uvs[vertex]));
    let point = |vertex| {
        let steps = uv(vertex) * f32::from(Footprint::COLUMNS) + 0.5;
        steps.to_array().map(|steps| (steps.floor() as i32).clamp(-1 << 29, 1 << 29))
    };
    let points: Vec<Point> = (0..count).map(point).collect();
    let welded = welded(primitive, &points);
    let width = match primitive.mode {
        Mode::Triangles => 3,
        Mode::Lines => 2,
        _ => 1,
    };
    let triangles = || primitive.indices.chunks_exact(width).map(|at| [at[0], at[width / 2], at[width - 1]]);

    let mut sets = Sets((0..count as u32).collect());
    for [a, b, c] in triangles().map(|corners| corners.map(|vertex| welded[vertex as usize])) {
        sets.join(a, b);
        sets.join(a, c);
    }
    let (mut islands, mut numbers) = (Vec::new(), vec![u32::MAX; count]);
    // An edge between two triangles is met once each way, so only those around the rim stay.
    let mut rim = FxHashMap::<[u32; 2], (i32, [u32; 2])>::default();
    for corners in triangles() {
        let [a, b, c] = corners.map(|vertex| points[vertex as usize]);
        let number = &mut numbers[sets.root(welded[corners[0] as usize]) as usize];
        if *number == u32::MAX {
            *number = islands.len() as u32;
            islands.push(Found { edges: Vec::new(), area: 0, ends: [a; 2] });
        }
        let Found { area, ends, .. } = &mut islands[*number as usize];
        let side = |to: Point| [i64::from(to[0] - a[0]), i64::from(to[1] - a[1])];
        let turn = side(b)[0] * side(c)[1] - side(b)[1] * side(c)[0];
        *area += i128::from(turn.abs());
        *ends = [ends[0].min(a).min(b).min(c), ends[1].max(a).max(b).max(c)];
        for corner in 0..if turn == 0 { 0 } else { 3 } {
            let mut edge = [corners[corner], corners[(corner + 1) % 3]];
            let mut layers = turn.signum() as i32;
            if welded[edge[0] as usize] > welded[edge[1] as usize] {
                (edge, layers) = ([edge[1], edge[0]], -layers);
            }
            match rim.entry(edge.map(|vertex| welded[vertex as usize])) {
                Entry::Occupied(entry) if entry.get().0 == -layers => _ = entry.remove(),
                entry => entry.or_insert((0, edge)).0 += layers,
            }
        }
    }
    let mut number = |vertex: u32| numbers[sets.root(welded[vertex as usize]) as usize] as usize;
    for (layers, [from, to]) in rim.into_values() {
        let edge = if layers > 0 { [from, to] } else { [to, from] }.map(|vertex| points[vertex as usize]);
        islands[number(from)].edges.extend(std::iter::repeat_n(edge, layers.unsigned_abs() as usize));
    }
    for Found { edges, ends: [first, last], .. } in &mut islands {
        if edges.is_empty() {
            *edges = vec![[*first, *last], [*last, *first]];
        }
        edges.sort_unstable();
    }

    let colors =
        primitive.attributes.get("COLOR_0").filter(|colors| mapping.has_vertex_alpha && colors.width == 4);
    let colors = colors.filter(|colors| colors.values.chunks_exact(4).any(|color| color[3] < 1.0));
    for Found { edges, area, .. } in &islands {
        if !all.contains_key(edges) {
            all.insert(edges.clone(), (*area, Opacity::default()));
        }
        all.get_mut(edges).expect("it is there").1.add_island(colors.is_some());
    }
    if let Some(colors) = colors {
        let mut by_island: Vec<_> = triangles().map(|corners| (number(corners[0]), corners)).collect();
        by_island.sort_by_key(|&(number, _)| number);
        for triangles in by_island.chunk_by(|a, b| a.0 == b.0) {
            let opacity = &mut all.get_mut(&islands[triangles[0].0].edges).expect("it is there").1;
            let corner = |vertex: u32| uv(vertex as usize).extend(colors.get(vertex as usize)[3]);
            triangles.iter().for_each(|(_, corners)| opacity.add_triangle(corners.map(corner), mapping.wrap));
        }
    }
}

/// A number for each vertex, which is the same for those at one position and UV. Flat shading splits the rest.
fn welded(primitive: &Primitive, points: &[Point]) -> Vec<u32> {
    let keys: Vec<_> = (primitive.positions.iter().zip(points))
        .map(|(at, &[u, v])| {
            let [x, y, z] = (*at + 0.0).to_array().map(f32::to_bits);
            [x, y, z, u as u32, v as u32]
        })
        .collect();
    meshopt::generate_vertex_remap(&keys, None).1
}
