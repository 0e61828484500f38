//! A mesh's connected pieces, each known by its form: a leaf, a branch, a stone, a pot.
//!
//! Every measure is a ratio, so a model's units do not matter.

use super::{Mesh, Primitive};
use bake_bundle::Aabb;
use glam::{Vec3, Vec3Swizzles};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Without thickness: a leaf, a blade or a card.
    Sheet,
    /// A trunk, a branch or a stalk.
    Tube,
    /// A crown, a stone or a wall. It may be open on one side.
    Lump,
    /// The soil, plot or pot that the rest stands in.
    Footing,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub form: Form,
    /// It has a rim, so its faces can be seen from behind. A leaf with a copy as its back has none.
    pub is_open: bool,
    /// It is a sheet, or far thinner than the mesh is tall.
    pub is_thin: bool,
    pub top: f32,
}

pub struct Pieces {
    pub all: Vec<Piece>,
    /// For each primitive, the piece of each of its vertices.
    pub of_vertices: Vec<Vec<u32>>,
}

/// Sums over a piece's triangles, measured from its first vertex.
#[derive(Clone, Copy)]
struct Sums {
    origin: Vec3,
    extent: Aabb<Vec3>,
    places: u32,
    triangles: u32,
    area: f32,
    level_area: f32,
    /// Of each face's area along its normal, which cancel out around a solid.
    facing: Vec3,
    /// Of each face's area times its centre.
    moment: Vec3,
    volume: f32,
}

impl Pieces {
    /// `is_opaque` tells of a material. Opaque ones join, as the snow and the stone of one boulder do. Each other
    /// stands alone, so that fronds are no part of the trunk whose vertex they share.
    pub fn of(mesh: &Mesh, is_opaque: impl Fn(usize) -> bool) -> Self {
        let (opaque, others): (Vec<_>, Vec<_>) =
            (0..mesh.primitives.len()).partition(|&index| is_opaque(mesh.primitives[index].material));
        let mut pieces = Self { all: Vec::new(), of_vertices: vec![Vec::new(); mesh.primitives.len()] };
        let whole = mesh.extent();
        for group in [&opaque[..]].into_iter().chain(others.chunks(1)).filter(|group| !group.is_empty()) {
            let primitives: Vec<_> = group.iter().map(|&index| &mesh.primitives[index]).collect();
            let (sums, numbers) = join(&primitives);
            let mut numbers = numbers.into_iter().map(|number| number + pieces.all.len() as u32);
            for (&index, primitive) in group.iter().zip(primitives) {
                pieces.of_vertices[index] = numbers.by_ref().take(primitive.positions.len()).collect();
            }
            pieces.all.extend(sums.iter().map(|sums| sums.piece(whole)));
        }
        pieces
    }

    /// The piece of a primitive's vertex.
    pub fn at(&self, primitive: usize, vertex: u32) -> Piece {
        self.all[self.of_vertices[primitive][vertex as usize] as usize]
    }

    /// The height that the plant grows from: the top of its footing, or the pivot's.
    pub fn base(&self) -> f32 {
        self.all.iter().filter(|piece| piece.form == Form::Footing).map(|piece| piece.top).fold(0.0, f32::max)
    }
}

/// Joins triangles that have a corner in one place. Returns the pieces, and the piece of every vertex in turn.
fn join(primitives: &[&Primitive]) -> (Vec<Sums>, Vec<u32>) {
    let positions: Vec<Vec3> =
        primitives.iter().flat_map(|primitive| &primitive.positions).copied().collect();
    let adapter = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0);
    let places = meshopt::generate_position_remap(&adapter.expect("whole positions"));
    let (mut triangles, mut first) = (Vec::<[u32; 3]>::new(), 0);
    for primitive in primitives {
        let own = primitive.indices.as_chunks::<3>().0[..primitive.triangles()].iter();
        triangles.extend(own.map(|triangle| triangle.map(|index| places[first + index as usize])));
        first += primitive.positions.len();
    }
    triangles.retain(|&[a, b, c]| a != b && b != c && c != a);

    let mut sets = Sets(places.clone());
    for &[a, b, c] in &triangles {
        sets.join(a, b);
        sets.join(a, c);
    }
    let (mut sums, mut numbers) = (Vec::new(), vec![0; positions.len()]);
    for (vertex, &position) in (0..).zip(&positions) {
        let root = sets.root(vertex);
        if root == vertex {
            numbers[root as usize] = sums.len() as u32;
            sums.push(Sums::at(position));
        }
        numbers[vertex as usize] = numbers[root as usize];
        if places[vertex as usize] == vertex {
            sums[numbers[root as usize] as usize].add_place(position);
        }
    }
    for triangle in triangles {
        sums[numbers[triangle[0] as usize] as usize]
            .add_face(triangle.map(|index| positions[index as usize]));
    }
    (sums, numbers)
}

/// Disjoint sets of numbers, each known by its least.
pub struct Sets(pub Vec<u32>);

impl Sets {
    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

impl Sums {
    fn at(origin: Vec3) -> Self {
        let (places, triangles, area, level_area, facing, moment, volume) = Default::default();
        let extent = Aabb::<Vec3>::EMPTY;
        Self { origin, extent, places, triangles, area, level_area, facing, moment, volume }
    }

    fn add_place(&mut self, position: Vec3) {
        self.places += 1;
        self.extent = self.extent.union(Aabb { min: position, max: position });
    }

    fn add_face(&mut self, corners: [Vec3; 3]) {
        let [a, b, c] = corners.map(|corner| corner - self.origin);
        let (face, centre) = (0.5 * (b - a).cross(c - a), (a + b + c) / 3.0);
        let area = face.length();
        self.triangles += 1;
        self.area += area;
        self.level_area += if face.y.abs() > 0.98 * area { area } else { 0.0 };
        self.facing += face;
        self.moment += centre * area;
        self.volume += face.dot(centre) / 3.0;
    }

    fn piece(&self, whole: Aabb<Vec3>) -> Piece {
        let (area, size, height) = (self.area.max(1e-20), self.extent.size(), whole.size().y);
        // Seen from its own middle, so that an open piece encloses what it would with a lid.
        let thickness = (self.volume - self.facing.dot(self.moment / area) / 3.0).abs() / area;
        // 0.094 for a ball.
        let plumpness = thickness / area.sqrt();
        let flatness = self.facing.length() / area;
        // By Euler's formula, the vertices on its rim.
        let rim = (2 * self.places).saturating_sub(self.triangles + 2);
        let is_open = rim > 2;
        let is_all_rim = 5 * rim >= 4 * self.places && flatness > 0.15;

        let width = size.xz().max_element();
        let is_under_all = self.extent.min.y <= whole.min.y + 0.02 * height
            && self.extent.max.y < whole.min.y + 0.6 * height
            && width >= (0.7 * size.y).max(0.4 * whole.size().xz().max_element());
        let is_plot = size.y < 0.02 * width && 0.8 * whole.size().xz().element_product() < 1.3 * area;
        let is_sheet = plumpness < 5e-4 || is_open && (is_all_rim || flatness > 0.3 && plumpness < 0.03);
        let form = match () {
            _ if is_under_all && self.level_area > 0.2 * area && (is_plot || !is_sheet) => Form::Footing,
            _ if is_sheet => Form::Sheet,
            _ if flatness < 0.15 && plumpness < 0.05 => Form::Tube,
            _ => Form::Lump,
        };
        Piece { form, is_open, is_thin: is_sheet || thickness < 0.008 * height, top: self.extent.max.y }
    }
}
