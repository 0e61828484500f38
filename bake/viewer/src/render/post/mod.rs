//! From a frame's light to the screen: bloom, light shafts, display and FXAA. Their values are all uniforms.

mod bloom;
mod shafts;

use super::gpu_scene::GpuScene;
use super::passes::{CAMERA, Seen};
use super::screen::{cleared, filter, picture};
use super::{Renderer, uniforms};
use crate::view::View;
use bake_bundle::post::Post;
use wgpu::{BindingResource, CommandEncoder, RenderPassColorAttachment, RenderPipeline, TextureView};

pub struct PostPipelines {
    bloom: bloom::Bloom,
    shafts: shafts::Shafts,
    fxaa: RenderPipeline,
}

impl Renderer {
    /// Shows the frame in `output`.
    pub(super) fn finish(
        &self,
        encoder: &mut CommandEncoder,
        gpu_scene: &GpuScene,
        view: &View,
        seen: &Seen,
        output: &TextureView,
    ) {
        let (light, caption, blank) = (&self.targets.light, &self.caption, &self.blank);
        let Some(post) = view.post_to_apply() else {
            return self.filter(
                encoder,
                "display",
                &self.builtin.display,
                &[light, caption],
                cleared(output),
            );
        };
        let pipelines = self.post.get_or_init(|| PostPipelines {
            bloom: bloom::Bloom::new(self),
            shafts: shafts::Shafts::new(self),
            fxaa: filter(&self.gpu, &self.shaders, "fxaa_fragment", self.setup.format.into()),
        });
        let shafts = (post.light_shafts > 0.0).then(|| pipelines.shafts.draw(self, encoder));
        let bloom = (post.bloom > 0.0).then(|| pipelines.bloom.draw(self, encoder, gpu_scene, view, seen));
        let mut display = |caption, to| {
            let pictures = [light, caption, bloom.flatten().unwrap_or(blank), shafts.unwrap_or(blank)];
            self.filter(encoder, "display", &self.builtin.display, &pictures, cleared(to));
        };
        if !post.fxaa {
            return display(caption, output);
        }
        let encoded =
            self.targets.encoded.get_or_init(|| picture(&self.gpu, self.setup.format, self.targets.size));
        display(blank, encoded);
        self.filter(encoder, "fxaa", &pipelines.fxaa, &[encoded, caption], cleared(output));
    }

    /// A pass over all of `to`. `pictures` are the first of those that `display.wgsl` declares.
    fn filter(
        &self,
        encoder: &mut CommandEncoder,
        name: &'static str,
        pipeline: &RenderPipeline,
        pictures: &[&TextureView],
        to: RenderPassColorAttachment,
    ) {
        let pictures = (0..4).map(|slot| pictures.get(slot).copied().unwrap_or(&self.blank));
        let resources =
            pictures.map(BindingResource::TextureView).chain([BindingResource::Sampler(&self.smooth)]);
        let mut pass = self.begin(encoder, name, CAMERA, Some(to), None);
        pass.set_bind_group(1, &self.gpu.bind(&self.shaders.display, &Vec::from_iter(resources)), &[]);
        pass.set_pipeline(pipeline);
        pass.draw(0..3, 0..1);
    }
}

impl From<Post> for uniforms::Post {
    fn from(Post { bloom, light_shafts, light_shaft_distance, exposure, grade, vignette, .. }: Post) -> Self {
        Self {
            shadows: grade.shadows,
            contrast: grade.contrast,
            highlights: grade.highlights,
            saturation: grade.saturation,
            gain: exposure.exp2(),
            vignette,
            bloom,
            light_shafts,
            light_shaft_distance,
            ..Self::default()
        }
    }
}
