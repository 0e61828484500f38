//! The manual is true: its manifests parse, its commands run, and its reference is that of the code.

use crate::support::{Project, Run, repository};
use bake_pipeline::manifest::{Chain, Manifest, Text};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|page| page.unwrap().path());
    docs.filter(|page| page.extension() == Some("md".as_ref()))
        .chain([repository().join("README.md")])
        .collect()
}

/// The manual's seasons extend the samples.
fn sample(name: &str) -> bake_build::Result<Text> {
    let path = format!("manifests/{name}.toml");
    Ok(Text { text: fs::read_to_string(repository().join(&path)).unwrap().into(), path })
}

/// The language and text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The arguments of each `bake` command in a block of shell or YAML.
fn commands(block: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines =
        block.lines().map(|line| line.trim_start().trim_start_matches("- run: ").split(" #").next().unwrap());
    lines.filter_map(|line| line.strip_prefix("bake ")).map(|line| line.split_whitespace().collect())
}

/// With nothing to work on most commands fail, but with a message of bake's own: not as a wrong usage, or by a crash.
fn is_understood(run: &Run) -> bool {
    run.status == Some(0) || run.status == Some(1) && run.stderr.starts_with("error: ")
}

#[test]
fn a_wrong_usage_or_a_crash_does_not_count_as_understood() {
    let empty = Project::new();
    assert!(
        is_understood(&empty.run(&["check"])) && !is_understood(&empty.run(&["check", "--no-such-option"]))
    );
    for script in ["echo \"thread 'main' panicked\" >&2; exit 101", "kill -SEGV $$", "exit 1"] {
        assert!(!is_understood(&Run::of(&mut empty.command_through(&["sh", "-c", script], &[]))), "{script}");
    }
}

#[test]
fn every_manifest_parses_and_every_command_is_well_formed() {
    let (empty, mut checked) = (Project::new(), 0);
    for page in pages() {
        for (language, block) in blocks(&fs::read_to_string(&page).unwrap()) {
            if language == "toml" {
                let text = Text { path: page.display().to_string(), text: block.into() };
                Chain::follow(text, sample)
                    .and_then(|chain| chain.parse())
                    .unwrap_or_else(|error| panic!("{error}"));
                checked += 1;
            }
            for args in commands(block).filter(|_| language == "sh" || language == "yaml") {
                let run = empty.run(&args.into_iter().take_while(|&word| word != ">").collect::<Vec<_>>());
                assert!(is_understood(&run), "{}: {run:?}", page.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 20);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(link.contains("://") || page.with_file_name(link).exists(), "{}: {link}", page.display());
        }
    }
}

#[test]
#[cfg(feature = "viewer")]
fn the_guide_can_be_followed() {
    let project = Project::new();
    for file in ["firs.glb", "rocks.glb", "grasses.glb", "height.png"] {
        project.write(
            &format!("ArtSource/{file}"),
            fs::read(repository().join("ArtSource/Alps").join(file)).unwrap(),
        );
    }
    for (language, block) in blocks(&fs::read_to_string(repository().join("docs/guide.md")).unwrap()) {
        match language {
            "toml" if block.starts_with("# Add") => {
                project.manifest("forest", &(project.read("manifests/forest.toml") + block));
            }
            "toml" => _ = project.manifest("forest", block),
            "sh" => commands(block).for_each(|args| match args[0] {
                // These two run until they are closed, and have tests of their own.
                "watch" => {}
                "view" => {
                    _ = project
                        .run(&[&args[..], &["--screenshot", "view.png", "--size", "64x36"]].concat())
                        .ok()
                }
                _ => _ = project.run(&args).ok(),
            }),
            _ => {}
        }
    }
    let tiers = project.bake("forest").index.tiers;
    assert!(
        tiers.len() == 2 && tiers.iter().all(|tier| tier.tiles.is_some() && tier.counts.instances > 10_000)
    );
}

/// `UPDATE_DOCS=1` writes it.
#[test]
fn the_manifest_reference_is_that_of_the_code() {
    const MARK: &str =
        "<!-- Generated from the manifest's types: UPDATE_DOCS=1 cargo test --release --test e2e docs -->\n";
    let (path, schema) = (repository().join("docs/manifest.md"), Manifest::schema());
    let page = fs::read_to_string(&path).unwrap();
    let expected =
        page.split(MARK).next().unwrap().to_owned() + MARK + &Reference(&schema).section("", &schema);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &expected).unwrap();
    } else {
        assert!(page == expected, "docs/manifest.md is out of date: run this test with UPDATE_DOCS=1");
    }
}

/// Markdown tables from the manifest's JSON Schema.
struct Reference<'a>(&'a Value);

impl<'a> Reference<'a> {
    /// The schema behind references and options.
    fn resolve(&self, schema: &'a Value) -> &'a Value {
        let is_option = schema["anyOf"][1]["type"] == "null";
        match (
            schema["$ref"].as_str(),
            schema["allOf"].get(0).or(schema["anyOf"].get(0).filter(|_| is_option)),
        ) {
            (Some(pointer), _) => self.resolve(self.0.pointer(&pointer[1..]).unwrap()),
            (_, Some(inner)) => self.resolve(inner),
            _ => schema,
        }
    }

    /// The table that a key holds, if any, and what follows the key in its heading.
    fn inner_table(&self, schema: &'a Value) -> Option<(&'a Value, &str)> {
        let schema = self.resolve(schema);
        let inner = [(schema, ""), (&schema["additionalProperties"], ".NAME"), (&schema["items"], "[]")];
        inner
            .into_iter()
            .map(|(s, suffix)| (self.resolve(s), suffix))
            .find(|(s, _)| s["properties"].is_object())
    }

    fn section(&self, path: &str, table: &'a Value) -> String {
        let heading = match path.strip_suffix("[]") {
            Some(path) => format!("`[[{path}]]`"),
            None if path.is_empty() => "Top level".into(),
            None => format!("`[{path}]`"),
        };
        let mut text = format!(
            "\n## {heading}\n\n{}\n\n| Key | Value | Meaning |\n| --- | --- | --- |\n",
            describe(table)
        );
        let mut tables = String::new();
        for (key, schema) in table["properties"].as_object().unwrap() {
            let inner = self.inner_table(schema);
            if let Some((inner, suffix)) = inner {
                tables += &self.section(format!("{path}.{key}{suffix}").trim_start_matches('.'), inner);
            }
            let mut meaning =
                describe(if schema["description"].is_string() { schema } else { self.resolve(schema) });
            for choice in self.resolve(schema)["oneOf"].as_array().into_iter().flatten() {
                meaning += &format!("<br>`{}`: {}", choice["const"], describe(choice));
            }
            let default = &schema["default"];
            let is_worth_saying = inner.is_none()
                && !meaning.contains("The default")
                && !["null", "[]", "{}", "false"].contains(&&*default.to_string());
            let note = match table["required"].as_array().is_some_and(|keys| keys.contains(&key[..].into())) {
                true => ", required".into(),
                false if is_worth_saying => format!(", default `{default}`"),
                false => String::new(),
            };
            if inner.is_none() || !path.is_empty() {
                text += &format!("| `{key}` | {}{note} | {meaning} |\n", self.kind(schema));
            }
        }
        text + &tables
    }

    fn kind(&self, schema: &'a Value) -> String {
        let schema = self.resolve(schema);
        let list = |value: &'a Value| value.as_array().map_or(vec![value], |items| items.iter().collect());
        let name = |kind: &Value| match kind.as_str()? {
            "array" if schema["maxItems"] == 2 => Some(format!("2 x {}", self.kind(&schema["items"]))),
            "array" => Some(format!("list of {}", self.kind(&schema["items"]))),
            "object" => Some("table".into()),
            "null" => None,
            plain => Some(plain.into()),
        };
        let mut kinds: Vec<_> = list(&schema["type"]).into_iter().filter_map(name).collect();
        let alternatives =
            [&schema["anyOf"], &schema["oneOf"]].into_iter().filter_map(Value::as_array).flatten();
        kinds.extend(alternatives.map(|schema| self.kind(schema)).filter(|kind| !kind.is_empty()));
        kinds.dedup();
        kinds.join(" or ")
    }
}

fn describe(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}
