//! The action that finds a tier's worst views, by reading it back as a game would.

use bake_build::{Action, Blob, Context, Error, Result};
use bake_bundle::index::{INDEX_FILE, Index};
use bake_bundle::source::{Cancel, Source};
use bake_bundle::views::WorstViews;
use bake_bundle::{Bundle, World};
use bytes::Bytes;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The limits and the look are no part of it, so that changing one measures nothing again.
#[derive(Serialize, Deserialize)]
pub struct FindViews {
    /// Those of a bundle of one tier, without its textures.
    pub files: BTreeMap<String, Blob>,
    pub triangles: bool,
    pub draws: bool,
}

impl Action for FindViews {
    const STAGE: &'static str = "views";
    type Output = WorstViews;

    fn run(&self, context: &Context) -> Result<WorstViews> {
        let read = |(path, &blob): (&String, &Blob)| Ok((path.clone(), context.read(blob)?));
        let files = Files(self.files.par_iter().map(read).collect::<Result<_>>()?);
        let find = || {
            let bundle = Bundle::from_source("", Arc::new(files))?;
            WorstViews::find(&World::open(&bundle, bundle.tier(None)?)?, self.triangles, self.draws)
        };
        find().map_err(Error::new)
    }
}

impl FindViews {
    /// `index` has one tier, and `files` are those that it needs.
    pub fn new(context: &Context, mut index: Index, mut files: BTreeMap<String, Blob>) -> Result<Self> {
        let budget = std::mem::take(&mut index.tiers[0].budget);
        index.tiers[0].effects = Default::default();
        index.tiers[0].drifts.values_mut().for_each(|drift| drift.paint = Default::default());
        let json = serde_json::to_vec(&index).expect("the index serialises");
        files.insert(INDEX_FILE.into(), context.put_bytes(json.into())?);
        Ok(Self {
            files,
            triangles: budget.max_view_triangles.is_some(),
            draws: budget.max_view_draws.is_some(),
        })
    }
}

struct Files(BTreeMap<String, Bytes>);

impl Source for Files {
    fn read(&self, path: &str, _: usize, _: &Cancel) -> Result<Vec<u8>, String> {
        self.0.get(path).map(|bytes| bytes.to_vec()).ok_or_else(|| "it was not written".into())
    }
}
