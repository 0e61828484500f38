//! A world's models: batches of one plant at the origin, which its tiles have copies of.

use super::Batcher;
use super::merged::{FarTree, merge};
use crate::Batch;
use bake_bundle::reader::Instance;
use glam::Vec3;

impl Batcher<'_> {
    /// By prototype. A far tree has one for each of its pictures.
    pub fn models(&self) -> Vec<Vec<Batch>> {
        let (names, instance) = (self.names(), Instance::IDENTITY);
        let models = |(index, copies): (usize, &Option<super::Copies>)| match copies {
            Some(copies) => {
                let batches = self.of_meshes(&names[index], copies, vec![instance]).into_iter();
                // What is under the knee at this scale may not be at another.
                batches.map(|batch| Batch { discs: copies.discs.clone(), ..batch }).collect()
            }
            None if self.prototypes[index].is_hidden => Vec::new(),
            None => {
                let billboard = self.billboard(index);
                let model = |(number, view)| {
                    let name = format!("{}#{number}", self.prototypes[index].variant);
                    merge(
                        &name,
                        &[FarTree { instance, billboard, view }],
                        self.encoding,
                        self.wind,
                        &[Vec3::ONE],
                    )
                };
                billboard.views.iter().enumerate().map(model).collect()
            }
        };
        self.copies(&[], false).iter().enumerate().map(models).collect()
    }
}
