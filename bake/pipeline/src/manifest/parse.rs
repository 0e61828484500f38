//! Reads a manifest's TOML, finding all of its mistakes, and points at the keys that later stages refuse.

use super::Manifest;
use bake_build::{Error, Fault, Location, Result, did_you_mean};
use serde_path_to_error::Segment;
use std::ops::Range;
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A manifest's file.
#[derive(Clone, Debug)]
pub struct Text {
    pub path: String,
    pub text: Arc<str>,
}

impl Text {
    pub fn parse(&self) -> Result<Manifest> {
        let (table, mistakes) = DeTable::parse_recoverable(&self.text);
        let mut faults: Vec<_> = mistakes.iter().map(|mistake| self.syntax_fault(mistake)).collect();
        if faults.is_empty() {
            let manifest = self.deserialize(table, &mut faults);
            faults.extend(
                manifest.iter().filter_map(|m| m.check().err()).flat_map(|error| self.locate(error).0),
            );
            if let Some(manifest) = manifest.filter(|_| faults.is_empty()) {
                return Ok(manifest);
            }
        }
        faults.sort_by_key(|fault| fault.location.as_ref().map(|location| location.span.start));
        // One slip of syntax upsets the rest of its line.
        faults.dedup_by_key(|fault| {
            (fault.location.as_ref().map(|at| at.line), mistakes.is_empty().then(|| fault.message.clone()))
        });
        Err(Error(faults))
    }

    /// Serde stops at the first mistake, so each one is noted and cut out before the next try. Returns the
    /// manifest unless a whole table had to go, which would make references to it look like mistakes.
    fn deserialize(&self, mut table: Spanned<DeTable>, faults: &mut Vec<Fault>) -> Option<Manifest> {
        let mut cut: Vec<Vec<String>> = Vec::new();
        loop {
            let mistake = match serde_path_to_error::deserialize(toml::Deserializer::from(table.clone())) {
                Ok(manifest) => return cut.iter().all(|path| path.len() != 2).then_some(manifest),
                Err(mistake) => mistake,
            };
            let key = |segment: &Segment| match segment {
                Segment::Map { key } => Some(key.clone()),
                _ => None,
            };
            let path: Vec<_> = mistake.path().iter().map_while(key).collect();
            let follows_a_cut = cut.iter().any(|earlier| earlier.starts_with(&path));
            if !(follows_a_cut && mistake.inner().message().starts_with("missing field")) {
                faults.push(self.value_fault(mistake.inner(), &path));
            }
            remove(table.get_mut(), &path)?;
            cut.push(path);
        }
    }

    fn syntax_fault(&self, mistake: &toml::de::Error) -> Fault {
        let mut fault = self.fault(mistake.message().into(), mistake.span());
        if mistake.message().contains("escape") || mistake.message().contains("unicode") {
            fault.hint = Some(
                "a backslash between double quotes starts an escape: write `/`, or use single quotes".into(),
            );
        }
        fault
    }

    /// Puts serde's message in a manifest's terms.
    fn value_fault(&self, mistake: &toml::de::Error, path: &[String]) -> Fault {
        let message = mistake.message();
        let mut quoted = message.split('`').skip(1).step_by(2);
        let name = quoted.next().unwrap_or_default();
        let (message, hint) = match message.split(" `").next() {
            Some("unknown field") => (format!("unknown key `{name}`"), Some(did_you_mean(name, quoted))),
            Some("unknown variant") => {
                (message.replacen("variant", "value", 1), Some(did_you_mean(name, quoted)))
            }
            Some("missing field") => (format!("`{}` needs the key `{name}`", path.join(".")), None),
            _ => {
                let plain = [
                    ("f64", "a number"),
                    ("f32", "a number"),
                    ("u64", "a whole number from 0"),
                    ("u32", "a whole number from 0"),
                ];
                let say = |text: String, (rust, words)| {
                    text.replace(&format!("expected {rust}"), &format!("expected {words}"))
                };
                let message = plain.into_iter().fold(message.replace("a sequence", "a list"), say);
                (format!("`{}`: {message}", path.join(".")), None)
            }
        };
        Fault { hint, ..self.fault(message, mistake.span()) }
    }

    fn fault(&self, message: String, span: Option<Range<usize>>) -> Fault {
        let location = span.map(|span| Location::new(&self.text, span));
        Fault { file: Some(self.path.clone()), location, message, ..Fault::default() }
    }

    /// Gives each fault that has a key and no file the line and column of that key.
    pub fn locate(&self, mut error: Error) -> Error {
        let (table, _) = DeTable::parse_recoverable(&self.text);
        let root = DeValue::Table(table.into_inner());
        for fault in error.0.iter_mut().filter(|fault| fault.file.is_none() && !fault.key.is_empty()) {
            let (mut value, mut span) = (&root, None);
            for key in &fault.key {
                let Some(inner) = value.get(key.as_str()).or_else(|| value.get(key.parse::<usize>().ok()?))
                else {
                    break;
                };
                (value, span) = (inner.get_ref(), Some(inner.span()));
            }
            fault.file = Some(self.path.clone());
            fault.location = span.map(|span| Location::new(&self.text, span));
        }
        error
    }
}

fn remove(table: &mut DeTable, path: &[String]) -> Option<()> {
    let (first, rest) = path.split_first()?;
    match table.get_mut(first.as_str())?.get_mut() {
        DeValue::Table(inner) if !rest.is_empty() && inner.contains_key(rest[0].as_str()) => {
            remove(inner, rest)
        }
        _ => table.remove(first.as_str()).map(drop),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistakes(text: &str) -> String {
        Text { path: "m.toml".into(), text: text.into() }.parse().unwrap_err().to_string()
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
