//! A pack as an artist would hand it over: named plants that share a few materials.

use image::RgbaImage;

use crate::mesh::Mesh;
use crate::paint::surface::Surface;

pub struct Pack {
    pub materials: Vec<Material>,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: String,
    /// One for each of the pack's first materials, in their order.
    pub parts: Vec<Mesh>,
}

pub struct Material {
    pub name: &'static str,
    pub look: Look,
}

pub enum Look {
    Opaque(Surface),
    Cutout { picture: RgbaImage, double_sided: bool },
}

impl Variant {
    pub fn new(name: &str, parts: impl Into<Vec<Mesh>>) -> Self {
        Self { name: name.into(), parts: parts.into() }
    }
}

impl Material {
    pub fn opaque(name: &'static str, surface: Surface) -> Self {
        Self { name, look: Look::Opaque(surface) }
    }

    pub fn leaves(name: &'static str, picture: RgbaImage) -> Self {
        Self { name, look: Look::Cutout { picture, double_sided: true } }
    }

    /// For meshes that bring their own backs, or need none.
    pub fn cards(name: &'static str, picture: RgbaImage) -> Self {
        Self { name, look: Look::Cutout { picture, double_sided: false } }
    }
}
