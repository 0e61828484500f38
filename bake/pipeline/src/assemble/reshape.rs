//! The meshes of mirrored and sheared copies.

use bake_build::{Error, Executor, Result};
use bake_bundle::VariantId;
use bake_bundle::stream::Encoding;
use bake_plant::library::Library;
use bake_plant::mesh::{Draw, Reshape};
use bake_world::{BakedLayer, BatchContent};
use glam::Mat3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The LODs of each variant under each matrix that some batch has.
pub struct Reshaped<'a>(BTreeMap<(&'a VariantId, [u32; 9]), Vec<Vec<Draw>>>);

impl<'a> Reshaped<'a> {
    pub fn bake(
        executor: &Executor,
        library: &Library,
        layers: &'a BTreeMap<String, BakedLayer>,
        encoding: Encoding,
    ) -> Result<Self> {
        let batches = layers.values().flat_map(|layer| layer.batches.iter().flatten());
        let wanted = batches.filter_map(|batch| match &batch.content {
            BatchContent::Copies { variant, residual: Some(matrix), .. } => {
                Some(((variant, bits(*matrix)), *matrix))
            }
            _ => None,
        });
        let reshaped = BTreeMap::from_iter(wanted).into_par_iter().map(|(key, matrix)| {
            let variant = &library.variants[key.0];
            let mesh = variant.geometry.mesh.expect("only meshes are reshaped");
            Ok((key, variant.reshaped(executor.run(key.0.as_str(), Reshape { mesh, matrix, encoding })?)))
        });
        Ok(Self(Error::gather(reshaped.collect::<Vec<_>>())?.into_iter().collect()))
    }

    pub fn get(&self, variant: &'a VariantId, matrix: Mat3) -> &[Vec<Draw>] {
        &self.0[&(variant, bits(matrix))]
    }
}

fn bits(matrix: Mat3) -> [u32; 9] {
    matrix.to_cols_array().map(f32::to_bits)
}
