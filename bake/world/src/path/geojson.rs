//! The lines of a GeoJSON file.

use bake_build::{Error, Result, did_you_mean};
use glam::{DVec2, dvec2};
use serde_json::Value;

/// In the file's own coordinates. With a `feature`, those of the features that have it as their name or id.
pub fn lines(text: &str, feature: Option<&str>) -> Result<Vec<Vec<DVec2>>> {
    let root: Value = serde_json::from_str(text)
        .map_err(|cause| Error::new(format!("it is not GeoJSON: {cause}")).hint("export it again"))?;
    let all = root["features"].as_array().map_or(std::slice::from_ref(&root), Vec::as_slice);
    let is_wanted = |one: &&Value| feature.is_none_or(|wanted| names(one).any(|name| name == wanted));
    if let Some(wanted) = feature.filter(|_| !all.iter().any(|one| is_wanted(&one))) {
        let known: Vec<_> = all.iter().flat_map(names).collect();
        let hint = did_you_mean(wanted, known.iter().map(String::as_str));
        return Err(Error::new(format!("it has no feature `{wanted}`")).hint(hint));
    }
    let mut lines = Vec::new();
    all.iter().filter(is_wanted).try_for_each(|one| add(one, &mut lines))?;
    if lines.is_empty() {
        return Err(Error::new("it has no lines").hint("draw the path as a `LineString`"));
    }
    Ok(lines)
}

fn names(feature: &Value) -> impl Iterator<Item = String> {
    let properties = feature["properties"].as_object().into_iter().flatten();
    let named = properties.filter(|(key, _)| ["name", "id"].contains(&&*key.to_lowercase()));
    named.map(|(_, name)| name).chain([&feature["id"]]).filter_map(|name| match name {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

fn add(object: &Value, lines: &mut Vec<Vec<DVec2>>) -> Result<()> {
    let coordinates = &object["coordinates"];
    match object["type"].as_str().unwrap_or_default() {
        "Feature" => add(&object["geometry"], lines),
        "GeometryCollection" => items(&object["geometries"]).try_for_each(|one| add(one, lines)),
        "LineString" => add_line(coordinates, lines),
        "MultiLineString" | "Polygon" => items(coordinates).try_for_each(|line| add_line(line, lines)),
        "MultiPolygon" => items(coordinates).flat_map(items).try_for_each(|line| add_line(line, lines)),
        _ => Ok(()),
    }
}

/// Maps cut a road wherever something about it changes, so a line that starts where the last ended continues it.
fn add_line(positions: &Value, lines: &mut Vec<Vec<DVec2>>) -> Result<()> {
    let point = |position: &Value| match (position[0].as_f64(), position[1].as_f64()) {
        (Some(east), Some(north)) => Ok(dvec2(east, north)),
        _ => Err(Error::new(format!("`{position}` is not a position")).hint("write `[east, north]`")),
    };
    let line: Vec<_> = items(positions).map(point).collect::<Result<_>>()?;
    match lines.last_mut() {
        _ if line.is_empty() => {}
        Some(last) if last.last() == line.first() => last.extend(line),
        _ => lines.push(line),
    }
    Ok(())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
