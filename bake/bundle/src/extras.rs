//! What glTF has no word for: the objects under `extras.bake`.

use crate::billboard::Views;
use crate::impostor::Impostor;
use crate::paint::Paint;
use crate::water::Water;
use crate::wind::{Weights, WindClass};
use crate::{Bounds, Malformed};
use glam::Vec2;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// `extras.bake` of a drawn node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NodeExtras {
    pub layer: String,
    /// `pack/name`; `atlas/*` for merged billboards; `terrain` for the ground; `water` for a lake or a river.
    pub variant: String,
    #[schemars(schema_with = "bounds_schema")]
    pub bounds: Bounds,
    /// LOD 1 onward, nearest first.
    #[serde(default)]
    pub lods: Vec<Lod>,
    /// The trees in a merged batch of billboards: tree `i` is vertices `4 i` to `4 i + 3`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub billboards: Option<u32>,
    /// Discs in the variant's space. Each instance of this node has its own copy of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub colliders: Vec<Disc>,
    /// With plain geometry, where a node is one instance: its linear tint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tint: Option<[f32; 3]>,
}

/// Taken from a value, since glam's vectors have no schema.
fn bounds_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    generator.root_schema_for_value(&Bounds::default()).expect("bounds serialise")
}

/// A mesh that replaces a node's own for the instances far enough away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lod {
    /// An index into the same file's meshes.
    pub mesh: usize,
    /// Metres from the camera to the instance's pivot, from which this mesh is drawn.
    pub distance: f32,
}

/// A trunk or boulder, as an upright cylinder standing on the pivot's level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Disc {
    /// X and Z.
    #[schemars(with = "[f32; 2]")]
    pub center: Vec2,
    pub radius: f32,
    pub height: f32,
}

/// `extras.bake` of a material.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MaterialExtras {
    #[schemars(with = "Vec<String>")]
    pub keywords: Keywords,
    /// With `BAKED_LIGHT`: the exposure that the picture was made at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exposure_ev: Option<f32>,
    /// 1.2 x 2^`exposure_ev`: what a physically exposed engine multiplies the emission by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub radiance_scale: Option<f32>,
    /// With `MULTI_VIEW`: where the views are in the atlas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub views: Option<Views>,
    /// With `IMPOSTOR`: what each of those views shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub impostor: Option<Impostor>,
    /// With `BILLBOARD` and `WIND_WEIGHTS`: the bytes that stand for every vertex's `_WIND_WEIGHTS`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wind_weights: Option<Weights>,
    /// With `WATER`: how it looks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub water: Option<Water>,
    /// With `PAINTED`: the terrain's grounds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paint: Option<Paint>,
    /// How much of an instance's tint it takes. Without this, all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tint_mask: Option<TintMask>,
}

/// The share of an instance's tint that a material takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TintMask {
    /// None of it.
    None = 1,
    /// The alpha of an impostor's normal map.
    Normal,
    /// The alpha of an impostor's depth map.
    Depth,
}

/// The material extension `{detailTexture, size}`: a picture for close views, which repeats after `size` metres.
pub const DETAIL_EXTENSION: &str = "BAKE_detail";

/// One of the things that select a shader. The set is open: each material extension adds its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Keyword(pub Cow<'static, str>);

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {
        impl Keyword {
            $($(#[$doc])* pub const $name: Self = Self(Cow::Borrowed(stringify!($name)));)*
        }
    };
}

keywords! {
    ALPHA_TEST,
    BLEND,
    DOUBLE_SIDED,
    /// A back face is lit with the normal of its front, and not with the opposite one.
    BENT_NORMALS,
    BASE_COLOR_MAP,
    NORMAL_MAP,
    /// It has [`DETAIL_EXTENSION`].
    DETAIL_MAP,
    VERTEX_COLOR,
    /// Vertices are expanded by [`crate::billboard::expand`].
    BILLBOARD,
    /// The picture is already lit: draw its emission and add no light.
    BAKED_LIGHT,
    /// A billboard whose view follows the camera's angle and the tree's yaw.
    MULTI_VIEW,
    /// A billboard with views from above too, and depth: see [`crate::impostor`].
    IMPOSTOR,
    /// A terrain of several grounds: see [`crate::paint`].
    PAINTED,
    /// The representative of every [`crate::drift`].
    DRIFT,
    UNLIT,
    /// See [`crate::water`].
    WATER,
    WIND_FOLIAGE,
    WIND_TRUNK,
    /// It moves by [`crate::wind::Wind::bend`].
    WIND_WEIGHTS,
}

impl WindClass {
    pub fn keyword(self) -> Option<Keyword> {
        match self {
            Self::Still => None,
            Self::Trunk => Some(Keyword::WIND_TRUNK),
            Self::Foliage => Some(Keyword::WIND_FOLIAGE),
        }
    }
}

/// A material's keywords, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Keywords(pub BTreeSet<Keyword>);

impl Keywords {
    pub fn has(&self, keyword: Keyword) -> bool {
        self.0.contains(&keyword)
    }

    pub fn wind_class(&self) -> WindClass {
        let moves = |class: &WindClass| class.keyword().is_some_and(|keyword| self.has(keyword));
        [WindClass::Foliage, WindClass::Trunk].into_iter().find(moves).unwrap_or_default()
    }
}

/// Reads `extras.bake`.
pub fn read<T: DeserializeOwned>(extras: &Option<Value>) -> Result<T, Malformed> {
    let ours = extras.as_ref().and_then(|extras| extras.get("bake"));
    let ours = ours.ok_or_else(|| Malformed("it has no `extras.bake`".into()))?;
    T::deserialize(ours).map_err(|cause| Malformed(format!("its `extras.bake` is malformed: {cause}")))
}

/// The artist's extras with ours added as `bake`. Extras that are not an object move to `source`.
pub fn merge(artists: Option<&Value>, ours: &impl Serialize) -> Value {
    let mut extras = match artists {
        Some(object @ Value::Object(_)) => object.clone(),
        Some(other) => json!({ "source": other }),
        None => json!({}),
    };
    extras["bake"] = json!(ours);
    extras
}
