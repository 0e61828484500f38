//! `bake init`.

use crate::context::Context;
use crate::{args, terminal};
use bake_build::sources::ART_FOLDER;
use bake_build::{Error, Result};
use bake_pipeline::manifest::Manifest;
use bake_pipeline::project::MANIFESTS;
use bake_pipeline::starter::{self, Starter};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

#[derive(clap::Args)]
#[command(after_help = "No existing file is changed.\n\nExamples:\n  bake init forest")]
pub struct Args {
    /// The name of the new manifest, and of its bundle
    name: String,
}

pub fn run(context: &Context, Args { name }: &Args) -> Result<()> {
    let (project, root) = (&context.project, &context.project.root);
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        return Err(
            Error::new(format!("`{name}` cannot name a manifest")).hint("use letters, digits, `-` and `_`")
        );
    }
    if args::is_reserved(name) {
        return Err(Error::new(format!(
            "`{name}` is a command or an option of bake's, and cannot name a manifest"
        ))
        .hint("choose another name"));
    }
    let manifest = project.manifest_path(name);
    if manifest.symlink_metadata().is_ok() {
        return Err(
            Error::new(format!("{} exists already", context.show(&manifest))).hint("choose another name")
        );
    }
    let Starter { manifest: text, heightmap, summary } = starter::starter(root, name)?;

    let mut written = Vec::new();
    let mut create = |path: &Path, bytes: &[u8]| {
        let created = create_new(path, bytes).map_err(|cause| Error::io("write", path, cause))?;
        written.extend(created.then(|| context.show(path)));
        Ok::<_, Error>(created)
    };
    create(&manifest, text.as_bytes())?;
    if let Some((path, bytes)) = heightmap {
        create(&root.join(path), &bytes)?;
    }
    create(
        &root.join(MANIFESTS).join(starter::SCHEMA_FILE),
        format!("{:#}\n", Manifest::schema()).as_bytes(),
    )?;
    // Git reads these files in every folder, so an existing one at the root need not be touched.
    let unconverted = "# bake hashes sources byte for byte, so git must not convert their line endings.\n";
    for (file, rule, folder, inner_rule) in [
        (".gitignore", String::from("/out/\n"), "out", String::from("*\n")),
        (
            ".gitattributes",
            format!("{unconverted}{ART_FOLDER}/** -text\n"),
            ART_FOLDER,
            format!("{unconverted}* -text\n"),
        ),
    ] {
        let has_rule = fs::read_to_string(root.join(file)).is_ok_and(|text| text.contains(&rule));
        if !has_rule && !create(&root.join(file), rule.as_bytes())? {
            create(&root.join(folder).join(file), inner_rule.as_bytes())?;
        }
    }

    context.say("Sorted", &summary);
    context.say("Wrote", &written.join(", "));
    context.say("Next", &format!("run `bake {name}`, then `bake view {name}`"));
    if context.options.json {
        terminal::print_json(&serde_json::json!({ "ok": true, "written": written }));
    }
    Ok(())
}

/// `false` if there is a file already.
fn create_new(path: &Path, bytes: &[u8]) -> std::io::Result<bool> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match fs::File::create_new(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => file?.write_all(bytes).map(|()| true),
    }
}
