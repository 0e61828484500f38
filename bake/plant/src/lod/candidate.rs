//! A LOD in the making: the clusters that it keeps, put together.

use super::choose::Kept;
use super::cluster::{Cluster, face};
use super::shading;
use crate::raster::{RasterMesh, Vertex};
use bake_import::model::{Mesh, Primitive};
use bytemuck::cast_slice;
use glam::{Quat, Vec3};

#[derive(Clone)]
pub struct Candidate {
    pub scene: RasterMesh,
    /// For each triangle, an index into the kept clusters.
    pub owners: Vec<u32>,
    /// For each corner, a number that it shares with those whose normals must tilt alike; 0 if it has none.
    pub patches: Vec<[u32; 3]>,
    /// For each corner, the vertex of its primitive whose UVs it has.
    painted_as: Vec<u32>,
    /// For each primitive, a factor on its vertex colours.
    tints: Vec<Vec3>,
}

impl Candidate {
    /// `bounds` are those of the `full` mesh.
    pub fn new(full: &RasterMesh, bounds: [Vec3; 2], clusters: &[Cluster], kept: &[Kept]) -> Self {
        let scene = RasterMesh { surfaces: full.surfaces.clone(), ..RasterMesh::default() };
        let mut candidate = Self {
            scene,
            owners: Vec::new(),
            patches: Vec::new(),
            painted_as: Vec::new(),
            tints: vec![Vec3::ONE; full.surfaces.len()],
        };
        let mut patches = 1;
        for (owner, kept) in (0..).zip(kept) {
            patches += candidate.add(&clusters[kept.cluster], kept, bounds, patches);
            candidate.owners.resize(candidate.scene.triangles.len(), owner);
        }
        candidate
    }

    /// Every triangle gets vertices of its own. They are welded when the mesh is written. Returns how many patches
    /// it takes from the `first` on.
    fn add(&mut self, cluster: &Cluster, kept: &Kept, bounds: [Vec3; 2], first: u32) -> u32 {
        let lod = &cluster.lods[kept.lod];
        let grown = cluster.grown(kept, bounds);
        let mut patches = 0;
        for (number, &triangle) in (0..).zip(&lod.triangles) {
            let positions = triangle.map(|index| grown(index as usize));
            // Where a seam between materials gave way, the triangle takes that of most of its corners.
            let primitive = |index: u32| cluster.vertices[index as usize].primitive;
            let most = triangle[usize::from(primitive(triangle[1]) == primitive(triangle[2]))];
            let corners =
                triangle.map(|index| if primitive(index) == primitive(most) { index } else { most });
            let mut vertices = corners.map(|index| cluster.vertices[index as usize]);
            let sources = cluster.paint.as_ref().map_or(corners, |paint| paint.sources(corners));
            let sources = sources.map(|index| &cluster.vertices[index as usize]);
            vertices.iter_mut().zip(sources).for_each(|(vertex, source)| vertex.uv = source.uv);

            let has_normals = vertices[0].normal != Vec3::ZERO;
            if lod.bend > 0.0 && has_normals {
                let normal = face(&positions, [0, 1, 2]).normalize_or(vertices[0].normal);
                vertices
                    .iter_mut()
                    .for_each(|vertex| vertex.normal = shading::bent(vertex.normal, normal, lod.bend));
            }
            // A leaf stays as flat as it was, a facet a facet, and what is smooth smooth.
            let own = match cluster {
                _ if cluster.is_card() => [0; 3],
                _ if cluster.is_faceted => [number; 3],
                _ => triangle.map(|index| cluster.places[index as usize]),
            };
            for side in 0..=u32::from(cluster.is_doubled) {
                let (order, sign) = if side == 0 { ([0, 1, 2], 1.0) } else { ([0, 2, 1], -1.0) };
                let start = self.scene.positions.len() as u32;
                self.scene.triangles.push([start, start + 1, start + 2]);
                self.scene.positions.extend(order.map(|at| positions[at]));
                self.scene
                    .vertices
                    .extend(order.map(|at| Vertex { normal: sign * vertices[at].normal, ..vertices[at] }));
                self.painted_as.extend(order.map(|at| sources[at].index));
                self.patches.push(order.map(|at| if has_normals { first + 2 * own[at] + side } else { 0 }));
            }
            patches = own.into_iter().fold(patches, u32::max);
        }
        2 * (patches + 1)
    }

    /// Multiplies each primitive's vertex colours, once.
    pub fn tint(&mut self, tints: Vec<Vec3>) {
        let vertices = self.scene.vertices.iter_mut();
        vertices.for_each(|vertex| vertex.color *= tints[vertex.primitive as usize].extend(1.0));
        self.tints = tints;
    }

    /// Puts the triangles in the order that they have in [`Self::mesh`].
    pub fn in_order(mut self) -> Self {
        let (scene, mut order) = (&mut self.scene, Vec::from_iter(0..self.owners.len()));
        order.sort_by_key(|&triangle| scene.vertices[scene.triangles[triangle][0] as usize].primitive);
        scene.triangles = order.iter().map(|&triangle| scene.triangles[triangle]).collect();
        (self.owners, self.patches) =
            order.iter().map(|&triangle| (self.owners[triangle], self.patches[triangle])).unzip();
        self
    }

    /// The candidate with every primitive and attribute of the `full` mesh, points and lines too.
    pub fn mesh(&self, full: &Mesh) -> Mesh {
        let primitives = (0..).zip(&full.primitives).map(|(slot, primitive)| match primitive.triangles() {
            0 => primitive.clone(),
            _ => self.primitive(slot, primitive),
        });
        Mesh { primitives: primitives.collect(), extras: full.extras.clone() }
    }

    fn primitive(&self, slot: u32, full: &Primitive) -> Primitive {
        let corners = self.scene.positions.iter().zip(&self.scene.vertices);
        let (positions, vertices): (Vec<Vec3>, Vec<Vertex>) =
            corners.filter(|(_, vertex)| vertex.primitive == slot).unzip();
        let order: Vec<u32> = vertices.iter().map(|vertex| vertex.index).collect();
        let mut primitive =
            Primitive { positions, ..full.rearranged(&order, (0..order.len() as u32).collect()) };
        let painted_as =
            self.painted_as.iter().zip(&self.scene.vertices).filter(|(_, vertex)| vertex.primitive == slot);
        for (name, attribute) in
            primitive.attributes.iter_mut().filter(|(name, _)| name.starts_with("TEXCOORD_"))
        {
            let (uvs, width) = (&full.attributes[name].values, attribute.width);
            attribute.values = painted_as
                .clone()
                .flat_map(|(&index, _)| &uvs[index as usize * width..][..width])
                .copied()
                .collect();
        }
        if let Some(colors) = primitive.attributes.get_mut("COLOR_0") {
            for color in colors.values.chunks_exact_mut(colors.width) {
                (Vec3::from_slice(color) * self.tints[slot as usize]).write_to_slice(color);
            }
        }
        let normals: Vec<Vec3> = vertices.iter().map(|vertex| vertex.normal).collect();
        if let Some((tangents, before)) = primitive.attributes.get_mut("TANGENT").zip(full.normals()) {
            for (tangent, vertex) in tangents.values.as_chunks_mut::<4>().0.iter_mut().zip(&vertices) {
                // A back face has the opposite normal but the same bitangent.
                let before = before[vertex.index as usize];
                let side = before.dot(vertex.normal).signum();
                tangent[3] *= side;
                if let (Some(from), Some(to)) =
                    ((before * side).try_normalize(), vertex.normal.try_normalize())
                {
                    (Quat::from_rotation_arc(from, to) * Vec3::from_slice(tangent)).write_to_slice(tangent);
                }
            }
        }
        if let Some(attribute) = primitive.attributes.get_mut("NORMAL") {
            attribute.values = cast_slice(&normals).to_vec();
        }
        primitive
    }
}
