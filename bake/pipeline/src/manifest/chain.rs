//! A manifest's file and those that it `extends`, as one table whose every value knows its file and line.

use super::merge::{merge, remove_named, shifted};
use bake_build::{Error, Fault, Location, Result};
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

/// A file, then the one that it extends, and so on. Spans count through all of them, in that order.
#[derive(Clone, Debug)]
pub struct Chain(Vec<Text>);

impl Chain {
    /// `read` gives the file of a name after `extends`.
    pub fn follow(first: Text, read: impl Fn(&str) -> Result<Text>) -> Result<Self> {
        let mut chain = Self(vec![first]);
        loop {
            let table = chain.table(chain.0.len() - 1)?;
            let Some(value) = table.get("extends") else { return Ok(chain) };
            let name = value.get_ref().as_str().ok_or_else(|| {
                Error::new("`extends`: expected the name of one manifest, in quotes")
                    .hint("write `extends = \"valley\"` for manifests/valley.toml")
            });
            let base = name.and_then(&read).and_then(|base| chain.refuse_cycle(base));
            let base = base.map_err(|error| chain.point(error, value.span()))?;
            chain.0.push(base);
        }
    }

    /// The file's own first.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|file| file.path.as_str())
    }

    /// Each file over the one that it extends, less what it drops of that.
    pub(super) fn merged(&self) -> Result<DeTable<'_>> {
        let mut merged = DeTable::new();
        for file in (0..self.0.len()).rev() {
            let own = self.table(file)?;
            merged.remove("drop");
            if let Some(names) = own.get("drop") {
                self.drop_from(&mut merged, names)?;
            }
            merge(&mut merged, own);
        }
        Ok(merged)
    }

    /// A fault at a span of [`Self::merged`].
    pub(super) fn fault(&self, message: String, span: Option<Range<usize>>) -> Fault {
        let starts_before = |&file: &usize| span.as_ref().is_some_and(|span| self.start(file) <= span.start);
        let file = (0..self.0.len()).rfind(starts_before).unwrap_or(0);
        let (Text { path, text }, start) = (&self.0[file], self.start(file));
        let location = span.map(|span| Location::new(text, span.start - start..span.end - start));
        Fault { file: Some(path.clone()), location, message, ..Fault::default() }
    }

    /// Puts the faults that have no file at `span`.
    pub(super) fn point(&self, error: Error, span: impl Into<Option<Range<usize>>>) -> Error {
        let span = span.into();
        let point = |fault: Fault| match fault.file {
            Some(_) => fault,
            None => Fault { hint: fault.hint, key: fault.key, ..self.fault(fault.message, span.clone()) },
        };
        Error(error.0.into_iter().map(point).collect())
    }

    fn start(&self, file: usize) -> usize {
        self.0[..file].iter().map(|before| before.text.len() + 1).sum()
    }

    /// One file's own, or its slips of syntax.
    fn table(&self, file: usize) -> Result<DeTable<'_>> {
        let (text, start) = (&self.0[file].text, self.start(file));
        let (table, mistakes) = DeTable::parse_recoverable(text);
        let fault = |mistake: &toml::de::Error| {
            let span = mistake.span().unwrap_or_default();
            let near = text.get(..span.end).and_then(|before| before.rsplit(['\n', '"']).next());
            let hint = near.is_some_and(|near| near.contains('\\')).then(|| {
                "a backslash between double quotes starts an escape: write `/`, or use single quotes".into()
            });
            Fault { hint, ..self.fault(mistake.message().into(), Some(start + span.start..start + span.end)) }
        };
        let mut faults: Vec<_> = mistakes.iter().map(fault).collect();
        faults.sort_by_key(|fault| fault.location.as_ref().map(|at| at.span.start));
        // One slip upsets the rest of its line.
        faults.dedup_by_key(|fault| fault.location.as_ref().map(|at| at.line));
        if faults.is_empty() { Ok(shifted(table.into_inner(), start)) } else { Err(Error(faults)) }
    }

    fn refuse_cycle(&self, base: Text) -> Result<Text> {
        let circle: Vec<_> = self.paths().skip_while(|&path| path != base.path).collect();
        match circle.is_empty() {
            true => Ok(base),
            false => Err(Error::new(format!(
                "`extends` goes round in a cycle: {} -> {}",
                circle.join(" -> "),
                base.path
            ))
            .hint("one manifest has to extend none")),
        }
    }

    fn drop_from(&self, inherited: &mut DeTable, names: &Spanned<DeValue>) -> Result<()> {
        let wrong = || {
            Error::new("`drop`: expected a list of inherited tables or keys")
                .hint("write `drop = [\"cover.flowers\"]`")
        };
        let listed = names.get_ref().as_array().ok_or_else(|| self.point(wrong(), names.span()))?;
        let remove = |name: &Spanned<DeValue>| {
            let removed = name.get_ref().as_str().ok_or_else(wrong);
            removed
                .and_then(|own| remove_named(inherited, own))
                .map_err(|error| self.point(error, name.span()))
        };
        Error::gather(listed.iter().map(remove)).map(drop)
    }
}
