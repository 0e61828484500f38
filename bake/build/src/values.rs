//! Manifest values that check themselves as they are read, so that a mistake points at its line and column.

use crate::text::composed;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_untagged::UntaggedEnumVisitor;
use std::borrow::Cow;

/// Declares a number that must lie in a range. `$expected` completes "expected ...".
#[macro_export]
macro_rules! bounded {
    ($(#[$doc:meta])* $name:ident($type:ty), $range:expr, $expected:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, serde::Serialize)]
        pub struct $name(pub $type);

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // As the widest number, so that one which does not fit the type is out of range like any other.
                let value = f64::deserialize(deserializer)?;
                let wrong = || serde::de::Error::custom(format!("{value} is out of range: expected {}", $expected));
                let own = value as $type;
                (f64::from(own) == value && $range.contains(&own)).then_some(Self(own)).ok_or_else(wrong)
            }
        }

        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let mut schema = <$type>::json_schema(generator);
                schema.insert("minimum".into(), serde_json::json!($range.start()));
                schema.insert("maximum".into(), serde_json::json!($range.end()));
                schema
            }
        }
    };
}
pub use bounded;

bounded!(
    /// A coordinate or an angle.
    Finite(f64), -1e7..=1e7, "a number within 10,000,000 of zero"
);
bounded!(
    /// A size or a factor.
    Positive(f64), 1e-6..=1e7, "a number above 0, up to 10,000,000"
);
bounded!(
    /// A distance or an amount that may be zero.
    NonNegative(f64), 0.0..=1e7, "a number from 0 to 10,000,000"
);
bounded!(
    /// A part of a whole.
    Share(f64), 0.0..=1.0, "a number from 0 to 1"
);
bounded!(
    /// The longest side of a texture.
    TextureSize(u32), 4..=16384, "a size from 4 to 16384"
);

/// One string or a list of them. Backslashes become slashes, as both separate the parts of a path.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Paths(pub Vec<String>);

impl<'de> Deserialize<'de> for Paths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let paths: Vec<SourcePath> = UntaggedEnumVisitor::new()
            .string(|path| Ok(vec![SourcePath::try_from(path.to_owned()).map_err(de::Error::custom)?]))
            .seq(|paths| paths.deserialize())
            .deserialize(deserializer)?;
        if paths.is_empty() {
            return Err(de::Error::custom("the list is empty: expected at least one path"));
        }
        Ok(Self(paths.into_iter().map(|path| path.0).collect()))
    }
}

impl JsonSchema for Paths {
    fn schema_name() -> Cow<'static, str> {
        "Paths".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" }, "minItems": 1, "x-expected": "a path, a glob or a list of them" })
    }
}

/// A path from the project root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct SourcePath(pub String);

impl TryFrom<String> for SourcePath {
    type Error = &'static str;

    fn try_from(path: String) -> Result<Self, Self::Error> {
        // TOML reads the `\t` of "Art\trees.glb" as a tab.
        if path.contains(char::is_control) {
            return Err(
                "a backslash between double quotes starts an escape: write `/`, or use single quotes",
            );
        }
        Ok(Self(path.replace('\\', "/")))
    }
}

/// One of a picture's or a vertex colour's channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// Red.
    R,
    /// Green.
    G,
    /// Blue.
    B,
    /// Alpha.
    A,
}

/// A picture that is data: its path, or `{ source = "a.png", channel = "r" }` for one of its channels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataPicture {
    pub source: SourcePath,
    pub channel: Option<Channel>,
}

/// A [`DataPicture`] written as a table.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct PictureTable {
    source: SourcePath,
    channel: Option<Channel>,
}

impl Serialize for DataPicture {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.channel {
            None => self.source.serialize(serializer),
            channel => PictureTable { source: self.source.clone(), channel }.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for DataPicture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let whole = |source| PictureTable { source, channel: None };
        let PictureTable { source, channel } = UntaggedEnumVisitor::new()
            .string(|path| SourcePath::try_from(path.to_owned()).map(whole).map_err(de::Error::custom))
            .map(|table| table.deserialize())
            .deserialize(deserializer)?;
        Ok(Self { source, channel })
    }
}

impl JsonSchema for DataPicture {
    fn schema_name() -> Cow<'static, str> {
        "DataPicture".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<PictureTable>()] })
    }
}

/// A name, or a glob for names.
pub struct NamePattern {
    text: String,
    glob: Option<glob::Pattern>,
}

impl NamePattern {
    pub fn new(text: &str) -> Self {
        let text = composed(text).into_owned();
        Self { glob: text.contains(['*', '?', '[']).then(|| glob::Pattern::new(&text).ok()).flatten(), text }
    }

    /// `Tree [old]` is a name before it is a pattern.
    pub fn matches(&self, name: &str) -> bool {
        let name = composed(name);
        self.text == name || self.glob.as_ref().is_some_and(|glob| glob.matches(&name))
    }
}
