//! Whether a variant is a tree, a bush, grass or nothing that sways.
//!
//! The artist's word for it counts most. Then come its materials' names and its cut-outs, and last its shape and
//! colours, for which pictures have to be decoded.

use bake_bundle::gltf::AlphaMode;
use bake_bundle::wind::{WindClass, WindKind};
use bake_import::model::{Material, Part, Variant};
use bake_import::vocabulary::{FOLIAGE, last_said, says};
use glam::{Vec3, Vec3Swizzles};

pub const TREES: &str = "tree sapling oak pine fir spruce birch maple palm willow poplar aspen beech elm cedar cypress \
    larch conifer sequoia redwood acacia eucalyptus sakura baobab chestnut linden alder bamboo baum arbre arbol \
    árbol arvore árvore albero";
pub const BUSHES: &str = "bush shrub shrubbery hedge fern bracken bramble heather busch buisson arbusto";
pub const GRASSES: &str = "grass flower reed rush sedge cattail wheat barley corn clover weed herb daisy daisies tulip \
    poppy poppies dandelion lavender gras herbe fleur blume hierba flor";
const PLANTS: &str = "plant foliage vegetation sprout seedling crop vine ivy";
/// What is stiff, built or lying on the ground.
const STILL: &str = "rock stone boulder pebble cliff mountain crystal cactus cacti saguaro mushroom shroom fungus \
    toadstool log stump litter hut cabin house barn shed tower wall fence gate bridge tent campfire crate barrel \
    bench table chair sign lamp statue bale";
/// These may be named for what grows on them.
const GROUND: &str = "ground terrain tile block platform path road floor dirt soil sand";
const BARE: &str = "dead bare snag burnt fallen trunk branch twig stick root";
pub const WOOD: &str = "bark trunk wood stem stalk";

/// `None` if only its colours can tell.
pub fn without_colors(variant: &Variant) -> Option<WindKind> {
    let leaves = share(variant, |material, part| part.cards(material));
    let is_cut_out = share(variant, |material, part| match material.gltf.alpha_mode {
        AlphaMode::Mask => part.cards(material),
        _ => 0.0,
    }) > 0.1;
    let names_foliage = parts(variant).any(|(material, part)| part.area > 0.0 && is_named_foliage(material));
    let named = |words: &str| share(variant, |material, _| f32::from(says(material.name(), words)));
    let is_all_wood = named(WOOD) > 0.99 && leaves < 0.05 && share(variant, |_, part| part.tubes) > 0.8;
    if lies_flat(variant) || is_all_wood {
        return Some(WindKind::None);
    }
    for name in [&variant.name].into_iter().chain(&variant.aliases) {
        let plant = last_said(name, &[TREES, BUSHES, GRASSES, PLANTS].join(" "));
        // A stone pine is a pine, and a pine log a log.
        let is_still = match (last_said(name, STILL), plant) {
            (Some(still), Some(plant)) => still >= plant || leaves < 0.3 && !says(name, TREES),
            (still, _) => still.is_some(),
        };
        let is_ground = says(name, GROUND) && leaves < 0.3 && !says(name, TREES) && !says(name, BUSHES);
        let is_bare = says(name, BARE) && leaves < 0.3 && !is_cut_out && !names_foliage;
        // `Trunk` may be no more than the first node of a whole tree.
        if is_still || is_ground || is_bare && (plant.is_some() || says(name, "dead snag")) {
            return Some(WindKind::None);
        }
        let kinds = [(TREES, WindKind::Tree), (BUSHES, WindKind::Bush), (GRASSES, WindKind::Grass)];
        match kinds.into_iter().find(|(words, _)| says(name, words)) {
            // A block with grass painted on it.
            Some((_, WindKind::Grass)) if share(variant, |_, part| part.thin) < 0.1 && is_built(variant) => {
                return Some(WindKind::None);
            }
            Some((_, kind)) => return Some(kind),
            None if plant.is_some() => return Some(by_shape(variant)),
            None => {}
        }
    }
    if named(STILL) > 0.5 && !names_foliage {
        return Some(WindKind::None);
    }
    // Grass is also what covers a cliff.
    let has_crown = named("leaf leaves foliage needle frond canopy") > 0.2;
    (is_cut_out || has_crown || names_foliage && leaves > 0.3).then(|| by_shape(variant))
}

/// `colors` are those of the survey's samples, by material.
pub fn by_colors(variant: &Variant, colors: &[Vec<Vec3>]) -> WindKind {
    let size = variant.extent.size();
    // Of the area between two shares of its height, how much has such a colour.
    let colored = |heights: std::ops::Range<f32>, is_such: fn(Vec3) -> bool| {
        let (mut such, mut all) = (0.0, f32::MIN_POSITIVE);
        for (part, colors) in variant.survey.parts.iter().zip(colors) {
            for (sample, &color) in part.samples.iter().zip(colors) {
                if heights.contains(&((sample.position.y - variant.extent.min.y) / size.y)) {
                    all += part.area * (1.0 - part.footing);
                    such += part.area * (1.0 - part.footing) * f32::from(is_such(color));
                }
            }
        }
        such / all
    };
    let (green, thin) = (colored(0.0..1.1, is_green), share(variant, |_, part| part.thin));
    let pieces: u32 = variant.survey.parts.iter().map(|part| part.pieces).sum();
    let has_stem = variant.survey.foot_width < 0.45;

    let is_herb = thin > 0.5 && green > 0.15;
    // Whatever their colour: in autumn, in bloom, or for want of a picture.
    let is_leafy = share(variant, |_, part| part.sheets) > 0.5 && pieces >= 12 && !is_built(variant);
    let (is_natural, slenderness) = (!is_built(variant), size.y / size.xz().max_element());
    // Several trees in one have no single stem, but their trunks show.
    let has_trunks = is_natural && green > 0.6 && colored(0.0..0.2, is_brown) > 0.2;
    let has_green_crown =
        colored(0.4..1.1, is_green) > 0.5 && (has_trunks || has_stem && colored(0.0..0.1, is_green) < 0.5);
    // A mushroom's stem is pale, and it is small, or about as wide as it is tall.
    let has_bright_crown = is_natural
        && variant.survey.foot_width < 0.55
        && colored(0.4..1.1, is_vivid) > 0.6
        && (slenderness > 1.1 && colored(0.0..0.2, is_brown) > 0.4 || slenderness > 1.5 && size.y > 1.0);
    // A cactus is green too, but neither a mound nor a cone.
    let is_green_mass = is_natural && green > 0.85 && ((0.3..1.2).contains(&slenderness) || tapers(variant));
    match is_herb || is_leafy || has_green_crown || has_bright_crown || is_green_mass {
        true => by_shape(variant),
        false => WindKind::None,
    }
}

/// As a conifer does whose boughs hide its trunk.
fn tapers(variant: &Variant) -> bool {
    let (middle, top) = (variant.extent.center().xz(), variant.extent.max.y);
    let radius = |heights: std::ops::Range<f32>| {
        let places = variant.survey.parts.iter().flat_map(|part| &part.samples).map(|sample| sample.position);
        places
            .filter(|at| heights.contains(&(at.y / top)))
            .map(|at| at.xz().distance(middle))
            .fold(0.0, f32::max)
    };
    let radii = [0.0..0.3, 0.3..0.6, 0.6..1.1].map(radius);
    radii[2] < 0.55 * radii[0] && radii[1] < 0.95 * radii[0]
}

/// The kind of what is known to be a plant.
fn by_shape(variant: &Variant) -> WindKind {
    let height = variant.extent.max.y;
    let has_trunk =
        variant.survey.foot_width < 0.45 && share(variant, |material, part| part.cards(material)) < 0.97;
    let is_upright = share(variant, |_, part| part.level) < 0.35;
    let is_slight = share(variant, |_, part| part.thin) > 0.9;
    match height {
        4.0.. => WindKind::Tree,
        _ if has_trunk && height > if is_slight { 1.5 } else { 0.8 } => WindKind::Tree,
        ..1.5 if is_slight && (is_upright || has_trunk) => WindKind::Grass,
        _ => WindKind::Bush,
    }
}

/// The class of each material of a variant that sways.
pub fn classes(variant: &Variant) -> Vec<WindClass> {
    let is_leaves = |(material, part): (&Material, &Part)| {
        part.is_cards(material) || part.samples.is_empty() && material.gltf.alpha_mode != AlphaMode::Opaque
    };
    let has_leaves = parts(variant).any(is_leaves);
    // Of solids, the trunk is what starts lowest.
    let low = |part: &Part| part.samples.iter().map(|sample| sample.position.y).fold(f32::INFINITY, f32::min);
    let growing = parts(variant).filter(|(_, part)| part.area > 0.0 && part.footing < 0.99);
    let lowest = growing.clone().map(|(_, part)| low(part)).fold(f32::INFINITY, f32::min);
    let is_alone = growing.count() == 1;
    let class = |(material, part): (&Material, &Part)| match () {
        _ if part.footing >= 0.99 => WindClass::Still,
        _ if says(material.name(), WOOD) && material.gltf.alpha_mode == AlphaMode::Opaque && !is_alone => {
            WindClass::Trunk
        }
        _ if is_leaves((material, part)) || is_named_foliage(material) || is_alone => WindClass::Foliage,
        _ if has_leaves || low(part) == lowest || part.tubes > 0.5 => WindClass::Trunk,
        _ => WindClass::Foliage,
    };
    parts(variant).map(class).collect()
}

/// Which of a variant's materials are its leaves. `sways` says whether it is taken for a plant.
pub fn leaves(variant: &Variant, sways: bool) -> Vec<bool> {
    let is_leaves = |((material, part), class): ((&Material, &Part), WindClass)| {
        let is_cut_out = material.gltf.alpha_mode != AlphaMode::Opaque && part.is_cards(material);
        class == WindClass::Foliage && (sways || is_cut_out || is_named_foliage(material))
    };
    parts(variant).zip(classes(variant)).map(is_leaves).collect()
}

fn parts(variant: &Variant) -> impl Iterator<Item = (&Material, &Part)> + Clone {
    variant.materials.iter().map(|material| &**material).zip(&variant.survey.parts)
}

/// The mean of a measure over the variant's area, less any material that is all footing.
fn share(variant: &Variant, measure: impl Fn(&Material, &Part) -> f32) -> f32 {
    let growing = parts(variant).filter(|(_, part)| part.footing < 0.99);
    let area: f32 = growing.clone().map(|(_, part)| part.area).sum();
    growing.map(|(material, part)| part.area * measure(material, part)).sum::<f32>()
        / area.max(f32::MIN_POSITIVE)
}

fn is_named_foliage(material: &Material) -> bool {
    says(material.name(), FOLIAGE)
}

/// As fallen leaves and lily pads do.
fn lies_flat(variant: &Variant) -> bool {
    let size = variant.extent.size();
    variant.extent.max.y <= 0.0
        || size.y < 0.1 * size.xz().max_element() && share(variant, |_, part| part.level) > 0.9
}

pub fn is_built(variant: &Variant) -> bool {
    share(variant, |_, part| part.square) > 0.5
}

/// From lime to teal, but not the grey of a mossy stone.
fn is_green(color @ Vec3 { x: red, y: green, z: blue }: Vec3) -> bool {
    green > 1.1 * red && green > 0.85 * blue && color.min_element() < 0.6 * green
}

fn is_vivid(color: Vec3) -> bool {
    color.max_element() > 0.25 && color.min_element() < 0.6 * color.max_element()
}

fn is_brown(Vec3 { x: red, y: green, z: blue }: Vec3) -> bool {
    red > green && green >= blue && blue < 0.6 * red && green < 0.3
}
