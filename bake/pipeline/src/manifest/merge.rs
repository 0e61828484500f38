//! Lays one TOML table over another, keeping the span of every key and value.

use bake_build::{Error, Result, did_you_mean};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Tables merge, and any other value replaces what it lies over. A table of both takes its span from `over`.
pub fn merge<'a>(under: &mut DeTable<'a>, over: DeTable<'a>) {
    for (key, mut value) in over {
        let inherited = under.remove(key.get_ref().as_ref()).map(Spanned::into_inner);
        if let (Some(DeValue::Table(inherited)), DeValue::Table(own)) = (inherited, value.get_mut()) {
            let over = std::mem::replace(own, inherited);
            merge(own, over);
        }
        under.insert(key, value);
    }
}

/// Removes the value that a dotted `name` leads to. A key may have dots of its own, in quotes or not.
pub fn remove_named(table: &mut DeTable, name: &str) -> Result<()> {
    let mut paths = Vec::new();
    list(table, &[], &mut paths);
    let (names, bare) =
        (Vec::from_iter(paths.iter().map(|path| path.join("."))), name.replace(['"', '\''], ""));
    let Some(index) = names.iter().position(|own| *own == name || *own == bare) else {
        let hint = match names.is_empty() {
            true => Some("`drop` takes from the manifest that `extends` names".into()),
            false => did_you_mean(&bare, names.iter().map(String::as_str)),
        };
        return Err(Error::new(format!("there is no inherited `{name}` to drop")).hint(hint));
    };
    remove(table, &paths[index]);
    Ok(())
}

/// Removes the value at `path`, or the whole list that it is in, and returns the path of what went.
pub fn remove(table: &mut DeTable, path: &[String]) -> Option<Vec<String>> {
    let (first, rest) = path.split_first()?;
    let inner = match table.get_mut(first.as_str())?.get_mut() {
        DeValue::Table(inner) if !rest.is_empty() && inner.contains_key(rest[0].as_str()) => {
            remove(inner, rest)?
        }
        _ => table.remove(first.as_str()).map(|_| Vec::new())?,
    };
    Some([vec![first.clone()], inner].concat())
}

/// The path of every table and key.
fn list(table: &DeTable, above: &[String], paths: &mut Vec<Vec<String>>) {
    for (key, value) in table {
        let path = [above, &[key.get_ref().to_string()]].concat();
        value.get_ref().as_table().into_iter().for_each(|inner| list(inner, &path, paths));
        paths.push(path);
    }
}

/// With every span `by` bytes later.
pub fn shifted(table: DeTable<'_>, by: usize) -> DeTable<'_> {
    fn moved<T>(spanned: Spanned<T>, by: usize, change: impl FnOnce(T) -> T) -> Spanned<T> {
        Spanned::new(spanned.span().start + by..spanned.span().end + by, change(spanned.into_inner()))
    }
    fn value(own: Spanned<DeValue<'_>>, by: usize) -> Spanned<DeValue<'_>> {
        moved(own, by, |own| match own {
            DeValue::Table(table) => DeValue::Table(shifted(table, by)),
            DeValue::Array(items) => DeValue::Array(items.into_iter().map(|item| value(item, by)).collect()),
            plain => plain,
        })
    }
    table.into_iter().map(|(key, own)| (moved(key, by, |key| key), value(own, by))).collect()
}
