//! A LOD in the making: the clusters that it keeps, put together.

use super::choose::Kept;
use super::cluster::{Cluster, face};
use super::shading;
use crate::raster::{RasterMesh, Vertex};
use bake_import::model::{Mesh, Primitive};
use bytemuck::cast_slice;
use glam::Vec3;

pub struct Candidate {
    pub scene: RasterMesh,
    /// For each triangle, an index into the kept clusters.
    pub owners: Vec<u32>,
}

impl Candidate {
    /// `bounds` are those of the `full` mesh.
    pub fn new(full: &RasterMesh, bounds: [Vec3; 2], clusters: &[Cluster], kept: &[Kept]) -> Self {
        let scene = RasterMesh { surfaces: full.surfaces.clone(), ..RasterMesh::default() };
        let mut candidate = Self { scene, owners: Vec::new() };
        for (owner, kept) in (0..).zip(kept) {
            candidate.add(&clusters[kept.cluster], kept, bounds);
            candidate.owners.resize(candidate.scene.triangles.len(), owner);
        }
        candidate
    }

    /// Every triangle gets vertices of its own. They are welded when the mesh is written.
    fn add(&mut self, cluster: &Cluster, kept: &Kept, bounds: [Vec3; 2]) {
        let lod = &cluster.lods[kept.lod];
        let grown = cluster.grown(lod, kept.growth, bounds);
        for triangle in &lod.triangles {
            let positions = triangle.map(|index| grown(index as usize));
            let mut vertices = triangle.map(|index| cluster.vertices[index as usize]);
            // Where a seam between materials gave way, the triangle takes that of most of its corners.
            let most = vertices[usize::from(vertices[1].primitive == vertices[2].primitive)];
            vertices = vertices.map(|vertex| if vertex.primitive == most.primitive { vertex } else { most });
            if lod.bend > 0.0 {
                let normal = face(&positions, [0, 1, 2]).normalize_or(most.normal);
                vertices = vertices.map(|vertex| Vertex {
                    normal: shading::bent(vertex.normal, normal, lod.bend),
                    ..vertex
                });
            }
            self.push(positions, vertices);
            if cluster.is_doubled {
                let back = |corner: usize| Vertex { normal: -vertices[corner].normal, ..vertices[corner] };
                self.push([0, 2, 1].map(|corner| positions[corner]), [0, 2, 1].map(back));
            }
        }
    }

    fn push(&mut self, positions: [Vec3; 3], vertices: [Vertex; 3]) {
        let first = self.scene.positions.len() as u32;
        self.scene.triangles.push([first, first + 1, first + 2]);
        self.scene.positions.extend(positions);
        self.scene.vertices.extend(vertices);
    }

    /// The candidate with every attribute of the `full` mesh, and with its points and lines.
    pub fn mesh(&self, full: &Mesh) -> Mesh {
        let primitives = (0..).zip(&full.primitives).map(|(slot, primitive)| match primitive.triangles() {
            0 => primitive.clone(),
            _ => self.primitive(slot, primitive),
        });
        Mesh {
            primitives: primitives.filter(|cluster| !cluster.indices.is_empty()).collect(),
            extras: full.extras.clone(),
        }
    }

    fn primitive(&self, slot: u32, full: &Primitive) -> Primitive {
        let corners = self.scene.positions.iter().zip(&self.scene.vertices);
        let (positions, vertices): (Vec<Vec3>, Vec<Vertex>) =
            corners.filter(|(_, vertex)| vertex.primitive == slot).unzip();
        let order: Vec<u32> = vertices.iter().map(|vertex| vertex.index).collect();
        let mut primitive =
            Primitive { positions, ..full.rearranged(&order, (0..order.len() as u32).collect()) };
        let normals: Vec<Vec3> = vertices.iter().map(|vertex| vertex.normal).collect();
        if let Some((tangents, before)) = primitive.attributes.get_mut("TANGENT").zip(full.normals()) {
            // A back face has the opposite normal but the same bitangent.
            for (tangent, vertex) in tangents.values.as_chunks_mut::<4>().0.iter_mut().zip(&vertices) {
                tangent[3] *= before[vertex.index as usize].dot(vertex.normal).signum();
            }
        }
        if let Some(attribute) = primitive.attributes.get_mut("NORMAL") {
            attribute.values = cast_slice(&normals).to_vec();
        }
        primitive
    }
}
