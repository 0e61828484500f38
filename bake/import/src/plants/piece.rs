//! A plant or a part of one, with the evidence that tells which.

use super::Plant;
use crate::names::{self, Merit, Organ};
use crate::scene::SourceScene;
use bake_bundle::Aabb;
use bake_bundle::gltf::AlphaMode;
use glam::{DAffine3, DMat3, DVec3, Vec3Swizzles};
use std::hash::BuildHasher;

/// A bit for each material. Beyond 128, some share one.
pub type Materials = u128;

#[derive(Clone, Copy)]
pub struct Piece {
    pub bounds: Aabb<DVec3>,
    /// The box of the tallest of its members that reach the ground.
    pub foot: Aabb<DVec3>,
    /// `None` for what was cut from a mesh.
    pub origin: Option<DVec3>,
    /// Whether one of its own axes is about vertical.
    pub is_upright: bool,
    /// Whether it is upright on its own origin, as what is put on the ground is.
    pub stands: bool,
    /// The same for copies. `None` for what was cut from a mesh.
    pub kind: Option<[usize; 2]>,
    /// Whether copies of it stand by themselves, so that it does too.
    pub is_planted: bool,
    pub triangles: usize,
    pub materials: Materials,
    /// The materials of what hangs on it.
    pub crown: Materials,
    /// Whether it came with several materials, or as a foot with a crown: as whole plants do.
    pub is_complete: bool,
    /// Whether its materials are all see-through, or all opaque; `None` for a mix.
    pub is_foliage: Option<bool>,
    /// Whether it is, or has, a blade of grass.
    pub has_blade: bool,
    pub name: Name,
}

/// What a name says. Texts are kept as hashes, since they are only compared.
#[derive(Clone, Copy, Default)]
pub struct Name {
    /// A bit for each [`Organ`].
    organs: u8,
    /// Without the word for its part or material: `oak` for `Oak_Trunk`, and `1` for `Trunk.1`.
    pub family: u64,
    /// Whether the family is more than a number.
    pub is_telling: bool,
    /// Whether the artist chose it, and not for a part.
    pub is_proper: bool,
    /// Whether it says what grows or lies there: `Oak`, `Rock`.
    pub is_species: bool,
    pub is_ground: bool,
    /// Without Blender's `.001`.
    pub original: u64,
    /// Without the number at its end.
    series: u64,
}

impl Name {
    fn new(label: &str) -> Self {
        let (merit, hash) = (names::merit(label), |text: &str| rustc_hash::FxBuildHasher.hash_one(text));
        let family = match merit {
            Merit::Wrapper | Merit::Default => String::new(),
            _ => names::without_lod(&names::without_organ(label)).to_lowercase(),
        };
        Self {
            organs: names::organ(label).map_or(0, |organ| 1 << organ as u8),
            family: if family.is_empty() { 0 } else { hash(&family) },
            is_telling: family.contains(char::is_alphabetic),
            is_proper: merit == Merit::Proper,
            is_species: merit == Merit::Proper && names::species(label).is_some(),
            is_ground: names::is_ground(label),
            series: hash(label.trim_end_matches(char::is_numeric)),
            original: hash(names::without_copy_number(label).unwrap_or(label)),
        }
    }

    pub fn is_organ(self) -> bool {
        self.organs != 0
    }

    pub fn is(self, organ: Organ) -> bool {
        self.organs & 1 << organ as u8 != 0
    }

    /// Whether this names an organ that `host`, which names some, lacks.
    pub fn is_another_organ(self, host: Self) -> bool {
        host.is_organ() && self.organs & !host.organs != 0
    }

    /// Whether the artist counted them as two of a kind: `Rock_04` and `Rock_56`.
    pub fn is_next_to(self, other: Self) -> bool {
        self.is_species && self.series == other.series && self.original != other.original
    }

    /// `Oak_Trunk` is like `Oak_Leaves`, `Oak` and `Leaf.001`, but not like `Pine_Leaves`.
    pub fn is_like(self, other: Self) -> bool {
        self.family == other.family || !self.is_telling || !other.is_telling
    }
}

impl Piece {
    /// One that has only a shape and materials.
    pub fn bare(
        scene: &SourceScene,
        bounds: Aabb<DVec3>,
        triangles: usize,
        used: impl IntoIterator<Item = usize>,
    ) -> Self {
        let (mut materials, mut has) = (0 as Materials, [false; 2]);
        for material in used {
            materials |= 1 << (material % 128);
            has[usize::from(scene.materials[material].gltf.alpha_mode != AlphaMode::Opaque)] = true;
        }
        let is_complete = materials.count_ones() > 1;
        Self {
            bounds,
            foot: bounds,
            origin: None,
            is_upright: false,
            stands: false,
            kind: None,
            is_planted: false,
            triangles,
            materials,
            crown: 0,
            is_complete,
            is_foliage: (has[0] != has[1]).then_some(has[1]),
            // A simple conifer is twice as tall as it is wide, but has more triangles.
            has_blade: !is_complete
                && bounds.height() > bounds.width() * if triangles < 16 { 2.0 } else { 3.5 },
            name: Name::default(),
        }
    }

    /// `boxes` has the world box of each node's mesh.
    pub fn of(scene: &SourceScene, boxes: &[Aabb<DVec3>], plant: &Plant) -> Self {
        let primitives = || plant.meshes(scene).flat_map(|mesh| &scene.meshes[mesh].mesh.primitives);
        let bounds = plant.parts.iter().map(|&part| boxes[part]).collect();
        let triangles = primitives().map(|primitive| primitive.triangles()).sum();
        let bare = Self::bare(scene, bounds, triangles, primitives().map(|primitive| primitive.material));
        Self {
            origin: Some(scene.artists_origin(plant.anchor)),
            is_upright: is_upright(scene.nodes[plant.anchor].transform.matrix3),
            stands: stands(bounds, scene.nodes[plant.anchor].transform),
            kind: Some(plant.kind(scene)),
            is_complete: bare.is_complete || plant.is_crowned,
            has_blade: bare.has_blade && !plant.is_crowned,
            name: Name::new(scene.object_name(plant.anchor)),
            ..bare
        }
    }

    /// Adds a piece that `hangs` on this one, or else stands with it.
    pub fn take(&mut self, piece: &Self, hangs: bool) {
        if hangs {
            self.crown |= piece.materials;
        } else {
            self.crown |= piece.crown;
            self.is_complete |= piece.is_complete;
            self.has_blade |= piece.has_blade;
            if piece.foot.height() > self.foot.height() {
                self.foot = piece.foot;
            }
        }
        self.bounds = self.bounds.union(piece.bounds);
        self.triangles += piece.triangles;
        self.materials |= piece.materials;
        self.name.organs |= piece.name.organs;
        self.is_foliage = self.is_foliage.filter(|_| self.is_foliage == piece.is_foliage);
    }

    pub fn size(&self) -> f64 {
        self.bounds.longest_side()
    }

    /// Whether its foot is shaped like a trunk or a stalk.
    pub fn has_stem(&self) -> bool {
        self.foot.height() > self.foot.width() && self.foot.height() > 0.2 * self.bounds.height()
    }

    /// Whether something hangs on a foot that is unlike it. A heap of leaves has no such foot.
    pub fn is_crowned(&self) -> bool {
        let is_wider = self.has_stem() && self.bounds.width() > 1.5 * self.foot.width();
        self.crown != 0 && (self.materials.count_ones() > 1 || is_wider && self.is_foliage != Some(true))
    }

    /// Whether it has all that a plant needs.
    pub fn is_whole(&self) -> bool {
        self.is_complete || self.is_crowned()
    }

    /// Whether nothing speaks for its being a plant by itself.
    pub fn is_scrap(&self) -> bool {
        !self.is_whole() && !self.name.is_proper && !self.is_planted
    }

    /// How far apart the two stand, seen from above, as a share of the wider.
    pub fn offset(&self, host: &Self) -> f64 {
        let distance = |to: Aabb<DVec3>| self.bounds.center().xz().distance(to.center().xz());
        let width = self.bounds.width().max(host.bounds.width());
        distance(host.foot).min(distance(host.bounds)) / width.max(f64::MIN_POSITIVE)
    }
}

/// Whether what has `bounds` is upright, with its origin at its bottom.
pub fn stands(bounds: Aabb<DVec3>, transform: DAffine3) -> bool {
    let sole = Aabb { max: bounds.max.with_y(bounds.min.y), ..bounds };
    is_upright(transform.matrix3) && sole.holds(transform.translation, 0.1 * bounds.height())
}

fn is_upright(axes: DMat3) -> bool {
    [axes.x_axis, axes.y_axis, axes.z_axis].iter().any(|axis| axis.y.abs() > 0.94 * axis.length())
}

/// Whether a box is shaped like the ground, or like many plants on it.
pub fn is_flat(bounds: Aabb<DVec3>) -> bool {
    bounds.width() > 3.0 * bounds.height()
}

/// The distance between two boxes, seen from above.
pub fn gap(a: Aabb<DVec3>, b: Aabb<DVec3>) -> f64 {
    (a.min - b.max).max(b.min - a.max).xz().max(glam::DVec2::ZERO).length()
}

/// The share of the smaller box that lies in the other, seen from above, along the axis where that is least.
pub fn overlap(a: Aabb<DVec3>, b: Aabb<DVec3>) -> f64 {
    // A card has no thickness, and still lies wholly inside or outside.
    let margin = 0.01 * a.longest_side().min(b.longest_side()) + f64::MIN_POSITIVE;
    let [a, b] = [a, b].map(|bounds| bounds.grown(margin));
    (a.intersection(b).size() / a.size().min(b.size()).max(DVec3::splat(margin))).xz().min_element().max(0.0)
}
