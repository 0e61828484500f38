//! `CREDITS.md`: who made the art, from the manifest or else from the files themselves.

use crate::manifest::Manifest;
use bake_import::model::{Credit, Pack};
use std::collections::{BTreeMap, HashSet};

pub fn markdown(manifest: &Manifest, packs: &BTreeMap<String, Pack>) -> String {
    let mut text = String::from("# Credits\n");
    for (name, pack) in packs {
        let settings = &manifest.pack[name];
        let stated = |credit: &Credit| Credit {
            file: String::new(),
            author: settings.author.clone().or(credit.author.clone()),
            licence: settings.licence.clone().or(credit.licence.clone()),
            ..credit.clone()
        };
        let (none, mut seen) = (Credit::default(), HashSet::new());
        let all = pack.credits.iter().chain(pack.credits.is_empty().then_some(&none)).map(stated);
        let credits: Vec<_> = all.filter(|credit| seen.insert(credit.clone())).collect();
        text += &section(name, &credits);
    }
    let pictures = manifest.atlas.iter().map(|(name, atlas)| (name.as_str(), &atlas.author, &atlas.licence));
    let ground = manifest.terrain.iter().map(|terrain| ("terrain", &terrain.author, &terrain.licence));
    let painted =
        manifest.ground.iter().filter(|(_, ground)| ground.files().iter().any(|(_, file)| file.is_some()));
    let painted = painted.map(|(name, ground)| (name.as_str(), &ground.author, &ground.licence));
    for (name, author, licence) in pictures.chain(ground).chain(painted) {
        text += &section(
            name,
            &[Credit { author: author.clone(), licence: licence.clone(), ..Credit::default() }],
        );
    }
    text
}

fn section(name: &str, credits: &[Credit]) -> String {
    let mut text = format!("\n## {}\n", escape(name));
    for Credit { title, author, licence, copyright, source, .. } in credits {
        let licence = licence.clone().or(Some("not stated".into()));
        let fields = [
            ("Title", title),
            ("Author", author),
            ("Licence", &licence),
            ("Copyright", copyright),
            ("Source", source),
        ];
        text += "\n";
        text.extend(
            fields
                .iter()
                .filter_map(|(label, value)| Some(format!("- {label}: {}\n", escape(value.as_ref()?)))),
        );
    }
    text
}

/// Keeps a stranger's words from becoming markup, a link or a further line.
fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '$' => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') => " ".into(),
        _ => c.to_string(),
    };
    text.trim().chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_stays_text() {
        let escaped = super::escape("<img src=x> ![a](b) *c*\n# d &lt; CC0-1.0");
        assert_eq!(escaped, r"&lt;img src=x&gt; !\[a\](b) \*c\* \# d &amp;lt; CC0-1.0");
    }
}
