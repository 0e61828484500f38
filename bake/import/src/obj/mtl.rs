//! The materials of an OBJ.

use super::{number, plain_text, statement};
use crate::model::Image;
use crate::neighbours;
use crate::phong::{self, PhongMaterial, TextureMap};
use bake_build::sources::paths;
use bake_build::{Context, Result};
use bake_bundle::gltf::Wrap;
use std::collections::{BTreeSet, HashMap};

/// Statements that name a map which glTF has no place for.
const OTHER_MAPS: [(&str, &str); 7] = [
    ("map_ks", "specular"),
    ("map_ns", "glossiness"),
    ("map_pm", "metalness"),
    ("disp", "displacement"),
    ("map_disp", "displacement"),
    ("refl", "reflection"),
    ("map_refl", "reflection"),
];

/// The statements after one `newmtl`.
struct Definition<'a> {
    /// The path of its MTL file.
    library: &'a str,
    /// By their keywords in lower case. None is empty.
    statements: HashMap<String, &'a str>,
}

/// The materials called `names`. `libraries` are the arguments of `mtllib` in the file `obj`.
pub fn read(
    context: &Context,
    obj: &str,
    libraries: &[&str],
    names: &[&str],
    notes: &mut BTreeSet<String>,
) -> Result<Vec<PhongMaterial>> {
    let open = |path: String| Ok((plain_text(&context.read(context.open(&path)?)?), path));
    let is_needed = names.iter().any(|&name| name != "default");
    let files = find(context, obj, libraries, is_needed, notes)?.into_iter().map(open);
    let files: Vec<_> = files.collect::<Result<_>>()?;
    let defined: HashMap<_, _> = files.iter().flat_map(|(text, path)| definitions(text, path)).collect();

    let undefined = names.iter().filter(|&&name| name != "default" && !defined.contains_key(name));
    let undefined: BTreeSet<_> = undefined.map(|&name| name.into()).collect();
    if !undefined.is_empty() {
        notes.insert(format!(
            "no MTL file defines {}: plain white stands in",
            phong::listed("material", &undefined)
        ));
    }
    let material = |&name: &&str| PhongMaterial {
        name: name.into(),
        ..defined.get(name).map(|definition| definition.material(context)).unwrap_or_default()
    };
    Ok(names.iter().map(material).collect())
}

/// Each of `lines` is a name with spaces in it, or several names. People rename an OBJ and its MTL together,
/// which leaves the old name inside.
fn find(
    context: &Context,
    obj: &str,
    lines: &[&str],
    is_needed: bool,
    notes: &mut BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let find = |name: &str| neighbours::file(context, obj, name);
    let own = || find(&format!("{}.mtl", paths::stem(obj)));
    let mut found = BTreeSet::from_iter((lines.is_empty() && is_needed).then(|| own().ok()).flatten());
    for line in lines.iter().collect::<BTreeSet<_>>() {
        let several = || line.split_whitespace().map(find).collect::<Result<Vec<_>>>();
        match find(line).map(|path| vec![path]).or_else(|error| several().map_err(|_| error)) {
            Ok(paths) => found.extend(paths),
            Err(error) => match own() {
                Ok(path) => {
                    let [missing, read] = [line, &*path].map(neighbours::file_name);
                    notes.insert(format!("`{missing}` is missing, so `{read}` is read in its place"));
                    found.insert(path);
                }
                Err(_) if is_needed => return Err(error.item("its material library")),
                Err(_) => {}
            },
        }
    }
    Ok(found)
}

fn definitions<'a>(text: &'a str, library: &'a str) -> Vec<(&'a str, Definition<'a>)> {
    let (is_blenders, mut all) = (text.starts_with("# Blender"), Vec::new());
    for (keyword, rest) in text.lines().map(statement).filter(|(_, rest)| !rest.is_empty()) {
        match (keyword.to_lowercase(), all.last_mut()) {
            (keyword, _) if keyword == "newmtl" => {
                all.push((rest, Definition { library, statements: HashMap::new() }))
            }
            // Blender writes roughness where the others write glossiness.
            (keyword, Some((_, last))) if keyword == "map_ns" && is_blenders => {
                last.statements.insert("map_pr".into(), rest);
            }
            (keyword, Some((_, last))) => _ = last.statements.insert(keyword, rest),
            (_, None) => {}
        }
    }
    all
}

impl Definition<'_> {
    fn material(&self, context: &Context) -> PhongMaterial {
        let map = |keywords: &[&str]| {
            let line = keywords.iter().find_map(|&keyword| self.statements.get(keyword))?;
            texture_map(line, |name| neighbours::picture(context, self.library, name).map(Image::of_file))
        };
        let (emission_map, others) = (map(&["map_ke"]), OTHER_MAPS.iter());
        let from_exponent = |exponent: f64| 1.0 - (exponent.max(0.0) / 1000.0).sqrt();
        PhongMaterial {
            name: String::new(),
            color: self.color("kd"),
            opacity: self.number("d").or_else(|| self.number("tr").map(|clear| 1.0 - clear)),
            emission: if emission_map.is_some() { [1.0; 3] } else { self.color("ke").unwrap_or_default() },
            roughness: self.number("pr").or_else(|| self.number("ns").map(from_exponent)),
            metallic: self.number("pm"),
            color_map: map(&["map_kd"]),
            opacity_map: map(&["map_d", "map_opacity"]),
            emission_map,
            roughness_map: map(&["map_pr"]),
            normal_map: map(&["norm", "map_kn"]),
            bump_map: map(&["map_bump", "bump"]),
            other_maps: others
                .filter(|(key, _)| self.statements.contains_key(*key))
                .map(|map| map.1)
                .collect(),
        }
    }

    /// Words such as `-halo` and `xyz` are passed over.
    fn numbers(&self, keyword: &str) -> impl Iterator<Item = f64> {
        let words = self.statements.get(keyword).into_iter().flat_map(|rest| rest.split_whitespace());
        words.take_while(|word| !word.starts_with('#')).filter_map(finite)
    }

    fn number(&self, keyword: &str) -> Option<f64> {
        self.numbers(keyword).next()
    }

    /// One number is a grey.
    fn color(&self, keyword: &str) -> Option<[f64; 3]> {
        let numbers: Vec<_> = self.numbers(keyword).take(3).collect();
        numbers.first_chunk().copied().or_else(|| Some([*numbers.first()?; 3]))
    }
}

fn finite(word: &str) -> Option<f64> {
    number(word).filter(|&value: &f64| (value as f32).is_finite())
}

/// A line such as `-s 2 2 1 -clamp on my bark.png -bm 0.5`. `None` if it names no file.
fn texture_map(line: &str, open: impl FnOnce(&str) -> Result<Image>) -> Option<TextureMap> {
    let (mut options, mut name, mut rest) = (HashMap::new(), None::<(usize, usize)>, line);
    while !rest.is_empty() && (name.is_none() || !rest.starts_with("# ")) {
        let (word, start) = (statement(rest).0, line.len() - rest.len());
        rest = statement(rest).1;
        let most = match word {
            "-o" | "-s" | "-t" => 3,
            "-mm" => 2,
            "-bm" | "-blendu" | "-blendv" | "-boost" | "-cc" | "-clamp" | "-imfchan" | "-texres"
            | "-type" => 1,
            _ => {
                name = Some((name.map_or(start, |(first, _)| first), start + word.len()));
                continue;
            }
        };
        let mut values = Vec::new();
        while values.len() < most && (most == 1 || finite(statement(rest).0).is_some()) {
            values.push(statement(rest).0);
            rest = statement(rest).1;
        }
        options.insert(word, values);
    }
    // Some exporters write the folder alone for a material without a picture.
    let name = name.map(|(start, end)| &line[start..end]);
    let name = name.filter(|name| !matches!(neighbours::file_name(name), "" | "."))?;
    let word = |option: &str, index: usize| options.get(option)?.get(index).copied();
    let pair = |option, default| [0, 1].map(|index| word(option, index).and_then(finite).unwrap_or(default));
    Some(TextureMap {
        scale: pair("-s", 1.0),
        offset: pair("-o", 0.0),
        wrap: [if word("-clamp", 0) == Some("on") { Wrap::Clamp } else { Wrap::Repeat }; 2],
        strength: word("-bm", 0).and_then(finite),
        ..TextureMap::new(open(name))
    })
}
