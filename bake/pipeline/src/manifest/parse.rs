//! Reads a manifest's TOML, finding all of its mistakes, and points at the keys that later stages refuse.

use super::merge::remove;
use super::schema::{Mistake, Schema};
use super::{Chain, Manifest};
use bake_build::{Error, Fault, Result};
use serde_path_to_error::Segment;
use std::cell::LazyCell;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

impl Chain {
    pub fn parse(&self) -> Result<Manifest> {
        let mut faults = Vec::new();
        let manifest = self.deserialize(Spanned::new(0..0, self.merged()?), &mut faults);
        faults.extend(manifest.iter().filter_map(|m| m.check().err()).flat_map(|error| self.locate(error).0));
        if let Some(manifest) = manifest.filter(|_| faults.is_empty()) {
            return Ok(manifest);
        }
        faults.sort_by_key(|fault| (fault.file.clone(), fault.location.as_ref().map(|at| at.span.start)));
        faults.dedup_by_key(|fault| {
            (fault.file.clone(), fault.location.as_ref().map(|at| at.line), fault.message.clone())
        });
        Err(Error(faults))
    }

    /// Serde stops at the first mistake, so each one is noted and cut out before the next try. Returns the
    /// manifest unless a whole table had to go, which would make references to it look like mistakes.
    fn deserialize(&self, mut table: Spanned<DeTable>, faults: &mut Vec<Fault>) -> Option<Manifest> {
        /// More than this many have a common cause.
        const MOST: usize = 100;
        let (mut cut, schema) = (Vec::<Vec<String>>::new(), LazyCell::new(|| Schema(Manifest::schema())));
        while cut.len() < MOST {
            let refusal = match serde_path_to_error::deserialize(toml::Deserializer::from(table.clone())) {
                Ok(manifest) => return cut.iter().all(|path| path.len() != 2).then_some(manifest),
                Err(refusal) => refusal,
            };
            let key = |segment: &Segment| match segment {
                Segment::Map { key } => Some(key.clone()),
                Segment::Seq { index } => Some(index.to_string()),
                _ => None,
            };
            let (path, root): (Vec<_>, _) =
                (refusal.path().iter().map_while(key).collect(), DeValue::Table(table.get_ref().clone()));
            let (name, span) = (path.join("."), span_of(&root, &path));
            match schema.explain(&root, &path) {
                Some(Mistake::Missing(_)) if cut.iter().any(|earlier| earlier.starts_with(&path)) => {}
                Some(Mistake::Missing(key)) => {
                    faults.push(self.fault(format!("`{name}` needs the key `{key}`"), span))
                }
                Some(Mistake::Other { message, hint, span }) => {
                    faults.push(Fault { hint, ..self.fault(message, span) })
                }
                // What is left are the checks of our own values, in their own words.
                None => {
                    let cause = refusal.inner().message().lines().next().unwrap_or_default();
                    faults.push(self.fault(format!("`{name}`: {cause}"), span));
                }
            }
            cut.push(remove(table.get_mut(), &path)?);
        }
        None
    }

    /// Gives each fault that has a key and no file the file, line and column of that key.
    pub fn locate(&self, error: Error) -> Error {
        let root = DeValue::Table(self.merged().unwrap_or_default());
        let locate = |fault: Fault| match span_of(&root, &fault.key) {
            _ if fault.key.is_empty() => vec![fault],
            span => self.point(Error(vec![fault]), span).0,
        };
        Error(error.0.into_iter().flat_map(locate).collect())
    }

    /// The extended file that sets the value with this dotted key, as a lock has it.
    pub fn inherits(&self, key: &str) -> Option<String> {
        let (root, path) =
            (DeValue::Table(self.merged().ok()?), Vec::from_iter(key.split('.').map(String::from)));
        let file = self.fault(String::new(), span_of(&root, &path)).file?;
        self.paths().skip(1).any(|base| base == file).then_some(file)
    }
}

/// Where the value at `path` stands, or else the nearest one around it.
fn span_of(root: &DeValue, path: &[String]) -> Option<Range<usize>> {
    let (mut value, mut span) = (root, None);
    for key in path {
        let Some(inner) = value.get(key.as_str()).or_else(|| value.get(key.parse::<usize>().ok()?)) else {
            break;
        };
        (value, span) = (inner.get_ref(), Some(inner.span()));
    }
    span
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::Text;

    fn mistakes(text: &str) -> String {
        let chain = Chain::follow(Text { path: "m.toml".into(), text: text.into() }, |_| unreachable!());
        chain.and_then(|chain| chain.parse()).unwrap_err().to_string()
    }

    #[test]
    fn all_mistakes_are_reported_at_once_with_the_nearest_name() {
        let text = "sede = 1\n[output]\ntextures = \"uastk\"\nmax_texture = 2\n[pack.a]\nsorce = \"a.glb\"\n[pack.b]\n";
        let expected = "\
m.toml:1:1: unknown key `sede`
hint: did you mean `seed`?
m.toml:3:12: unknown value `uastk`, expected one of `uastc`, `etc1s`, `png`
hint: did you mean `uastc`?
m.toml:4:15: `output.max_texture`: 2 is out of range: expected a size from 4 to 16384
m.toml:6:1: unknown key `sorce`
hint: did you mean `source`?
m.toml:7:1: `pack.b` needs the key `source`
";
        assert_eq!(mistakes(text), expected);
    }

    #[test]
    fn a_wrong_value_is_told_in_a_manifests_terms() {
        for (line, expected) in [
            (
                "count = 'ten'",
                ":9: `layer.a.count`: expected a whole number from 0 or a table, found the text \"ten\"",
            ),
            (
                "count = { low = -1 }",
                ":17: `layer.a.count.low`: -1 is out of range: expected a count from 0 to 50,000,000",
            ),
            ("seed = -1", ":8: `layer.a.seed`: expected a whole number from 0, found -1"),
            ("center = [1]", ":10: `layer.a.center`: expected a list of 2, found a list of 1"),
            ("scale = [2, 1]", ":9: `layer.a.scale`: the range is backwards: write `[least, most]`"),
            ("exclude = [{}, { widht = 1 }]", ":18: unknown key `widht`\nhint: did you mean `width`?"),
        ] {
            assert_eq!(mistakes(&format!("[layer.a]\n{line}\n")), format!("m.toml:2{expected}\n"));
        }
    }

    #[test]
    fn a_name_that_could_leave_the_bundle_is_refused() {
        for name in ["../up", "a/b", "materials", "NUL", ""] {
            assert!(mistakes(&format!("[tier.\"{name}\"]\n")).starts_with("m.toml:1:1: "), "{name}");
        }
    }

    #[test]
    fn an_unknown_atlas_is_pointed_at() {
        let text = "[atlas.summer]\nsource = \"a.png\"\nheight = 9\n[pack.a]\nsource = \"a.glb\"\nbillboard = \"sumer\"\n";
        assert_eq!(mistakes(text), "m.toml:6:13: there is no atlas `sumer`\nhint: did you mean `summer`?\n");
    }
}
