//! Manifest values that terrain and layers share.

use bake_build::{Error, Result, did_you_mean};
use bake_texture::srgb;
use glam::Vec3;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

/// One number for every tier, or a table with a number for each.
#[derive(Clone, Debug, PartialEq)]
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

impl<T: Serialize> Serialize for ByTier<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::All(value) => value.serialize(serializer),
            Self::Each(table) => table.serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByTier<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrTable<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrTable<T> {
            type Value = ByTier<T>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a whole number, or a table with one for each tier")
            }

            fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
                T::deserialize(value.into_deserializer()).map(ByTier::All)
            }

            fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
                T::deserialize(value.into_deserializer()).map(ByTier::All)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                BTreeMap::deserialize(MapAccessDeserializer::new(table)).map(ByTier::Each)
            }
        }
        deserializer.deserialize_any(OneOrTable(PhantomData))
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

/// `[least, most]`, or one number that is both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Range<T>(pub T, pub T);

impl<'de, T: Deserialize<'de> + Copy + PartialOrd> Deserialize<'de> for Range<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrTwo<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de> + Copy + PartialOrd> Visitor<'de> for OneOrTwo<T> {
            type Value = Range<T>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("`[least, most]`, or one number")
            }

            fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
                self.visit_f64(value as f64)
            }

            fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
                self.visit_f64(value as f64)
            }

            fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
                T::deserialize(value.into_deserializer()).map(|value| Range(value, value))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, values: A) -> Result<Self::Value, A::Error> {
                match Vec::<T>::deserialize(SeqAccessDeserializer::new(values))?[..] {
                    [least, most] if least <= most => Ok(Range(least, most)),
                    [_, _] => Err(de::Error::custom("the range is backwards: write `[least, most]`")),
                    ref other => Err(de::Error::invalid_length(other.len(), &self)),
                }
            }
        }
        deserializer.deserialize_any(OneOrTwo(PhantomData))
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

/// An sRGB colour, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline)]
pub struct Color([u8; 3]);

impl Color {
    pub fn linear(self) -> Vec3 {
        self.0.map(srgb::to_linear).into()
    }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').unwrap_or(&text);
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, r, g, b]) if digits.len() == 6 && !digits.starts_with('+') => Ok(Self([r, g, b])),
            _ => Err(format!("`{text}` is not a colour: expected one such as \"#5a7d3a\"")),
        }
    }
}

impl From<Color> for String {
    fn from(Color([r, g, b]): Color) -> Self {
        format!("#{r:02x}{g:02x}{b:02x}")
    }
}
