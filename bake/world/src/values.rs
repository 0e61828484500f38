//! Manifest values that terrain and layers share.

use bake_build::values::bounded;
use bake_build::{Error, Result, did_you_mean};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use serde_untagged::UntaggedEnumVisitor;
use std::borrow::Cow;
use std::collections::BTreeMap;

pub use bake_import::Color;

bounded!(
    /// An angle from the vertical or from the horizontal.
    Incline(f64), 0.0..=90.0, "an angle from 0 to 90 degrees"
);

/// One number for every tier, or a table with a number for each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ByTier<T> {
    All(T),
    Each(BTreeMap<String, T>),
}

impl<T: Copy> ByTier<T> {
    /// The value for each of `tiers`, which a table must name exactly.
    pub fn resolve(&self, tiers: &[String]) -> Result<Vec<T>> {
        let table = match self {
            Self::All(value) => return Ok(vec![*value; tiers.len()]),
            Self::Each(table) => table,
        };
        Error::any(table.keys().filter(|name| !tiers.contains(name)).map(|name| {
            let hint = did_you_mean(name, tiers.iter().map(String::as_str));
            Error::new(format!("there is no tier `{name}`")).hint(hint).key(&[name])
        }))?;
        Error::gather(tiers.iter().map(|tier| {
            let missing = || Error::new(format!("tier `{tier}` has no value here"));
            table.get(tier).copied().ok_or_else(|| missing().hint("name every tier, or give one number"))
        }))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByTier<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .i64(|value| T::deserialize(value.into_deserializer()).map(Self::All))
            .f64(|value| T::deserialize(value.into_deserializer()).map(Self::All))
            .map(|table| table.deserialize().map(Self::Each))
            .deserialize(deserializer)
    }
}

impl<T: JsonSchema> JsonSchema for ByTier<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}ByTier", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let value = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [value, { "type": "object", "additionalProperties": value }] })
    }
}

/// One name, or a list of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Names(pub Vec<String>);

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let one = UntaggedEnumVisitor::new().string(|name| Ok(vec![name.into()]));
        one.seq(|names| names.deserialize()).deserialize(deserializer).map(Self)
    }
}

impl JsonSchema for Names {
    fn schema_name() -> Cow<'static, str> {
        "Names".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" }, "x-expected": "a name or a list of them" })
    }
}

/// `[least, most]`, or one number that is both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Range<T>(pub T, pub T);

impl<'de, T: Deserialize<'de> + Copy + PartialOrd> Deserialize<'de> for Range<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let one = |value: f64| T::deserialize(value.into_deserializer()).map(|value| Self(value, value));
        UntaggedEnumVisitor::new()
            .i64(|value| one(value as f64))
            .f64(one)
            .seq(|values| match values.deserialize::<Vec<T>>()?[..] {
                [least, most] if least <= most => Ok(Self(least, most)),
                [_, _] => Err(de::Error::custom("the range is backwards: write `[least, most]`")),
                _ => Err(de::Error::custom("expected `[least, most]`, or one number")),
            })
            .deserialize(deserializer)
    }
}

impl<T: JsonSchema> JsonSchema for Range<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}Range", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let value = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [value, { "type": "array", "items": value, "minItems": 2, "maxItems": 2 }] })
    }
}
