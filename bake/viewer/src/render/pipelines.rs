//! Pipelines, built from the material representatives alone, as in an engine that has stripped the rest.

use super::Setup;
use super::descriptor::{LIGHT_FORMAT, PROBE_FORMAT, PipelineDescriptor, depth_state};
use super::shaders::Shaders;
use super::streamed::Feed;
use super::vertices::{Probe, VertexLayout};
use crate::gpu::Gpu;
use bake_bundle::PipelineKey;
use bake_bundle::accessor::AttributeLayout;
use bake_bundle::billboard::TREE_ATTRIBUTE;
use bake_bundle::extras::Keyword;
use bake_bundle::gltf::Mode;
use bake_bundle::reader::Scene;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use wgpu::{CompareFunction, PrimitiveTopology};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    Shadow,
    /// For a painted terrain, whose colour costs too much to work out where plants then hide it.
    Depth,
    Color,
    Motion,
    Overdraw,
    Density,
    Probe,
}

/// The pipeline of each pass that a primitive is drawn in.
pub type Passes = BTreeMap<Pass, wgpu::RenderPipeline>;

/// All that decides one pipeline. Many keys come to the same, as when they differ in what a pass ignores.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Permutation {
    pass: Pass,
    feed: Feed,
    /// The shader's `override`s that are not zero.
    constants: BTreeMap<&'static str, u32>,
    mode: Mode,
    double_sided: bool,
    /// It is shaded by `water.wgsl`.
    is_water: bool,
    /// It is shaded by `painted.wgsl`.
    painted: bool,
    vertices: AttributeLayout,
}

#[derive(Default)]
pub struct Pipelines {
    represented: BTreeSet<PipelineKey>,
    built: BTreeMap<Permutation, wgpu::RenderPipeline>,
}

impl Pipelines {
    /// Builds what `representatives` need, on every core, and forgets any earlier representatives.
    pub fn prepare(&mut self, gpu: &Gpu, shaders: &Shaders, setup: &Setup, representatives: &Scene) {
        self.represented.clear();
        for batch in &representatives.batches {
            let primitives = &representatives.meshes[batch.mesh].primitives;
            self.represented
                .extend(primitives.iter().map(|primitive| representatives.pipeline_key(batch, primitive)));
        }
        let of_meshes = || self.represented.iter().filter(|key| !key.keywords.has(Keyword::DRIFT));
        let all = |feed| of_meshes().flat_map(move |key| permutations(key, feed, setup, false));
        let (wanted, possible): (Vec<_>, BTreeSet<_>) = (
            all(Feed::Chosen).collect(),
            [Feed::Chosen, Feed::Terrain, Feed::Plants, Feed::Ground].into_iter().flat_map(all).collect(),
        );
        self.built.retain(|permutation, _| possible.contains(permutation));
        self.build(gpu, shaders, setup, wanted);
    }

    /// Builds the twins of represented pipelines that are fed otherwise, on every core.
    pub fn prepare_static(
        &mut self,
        gpu: &Gpu,
        shaders: &Shaders,
        setup: &Setup,
        keys: &[(PipelineKey, Feed)],
    ) {
        let keys = keys.iter().filter(|(key, _)| self.represents(key));
        let wanted = keys.flat_map(|(key, feed)| permutations(key, *feed, setup, false)).collect();
        self.build(gpu, shaders, setup, wanted);
    }

    fn build(&mut self, gpu: &Gpu, shaders: &Shaders, setup: &Setup, wanted: Vec<Permutation>) {
        let missing: BTreeSet<_> = wanted.into_iter().filter(|one| !self.built.contains_key(one)).collect();
        let pipelines: Vec<_> = missing.par_iter().map(|one| one.build(gpu, shaders, setup)).collect();
        self.built.extend(missing.into_iter().zip(pipelines));
    }

    pub fn represents(&self, key: &PipelineKey) -> bool {
        self.represented.contains(key)
    }

    pub fn represents_drifts(&self) -> bool {
        self.represented.iter().any(|key| key.keywords.has(Keyword::DRIFT))
    }

    /// The pipelines for a draw. Without a representative it gets pink ones.
    pub fn passes(
        &mut self,
        gpu: &Gpu,
        shaders: &Shaders,
        setup: &Setup,
        key: &PipelineKey,
        feed: Feed,
    ) -> Passes {
        let permutations = permutations(key, feed, setup, !self.represents(key));
        let build = |permutation: &Permutation| permutation.build(gpu, shaders, setup);
        permutations
            .map(|permutation| {
                (permutation.pass, self.built.entry(permutation).or_insert_with_key(build).clone())
            })
            .collect()
    }
}

fn permutations(
    key: &PipelineKey,
    feed: Feed,
    setup: &Setup,
    pink: bool,
) -> impl Iterator<Item = Permutation> {
    let (has, attribute) = (|keyword| key.keywords.has(keyword), |name| key.vertices.contains_key(name));
    let (solid, billboard) = (key.mode == Mode::Triangles, has(Keyword::BILLBOARD));
    let placing = [
        ("BILLBOARD", billboard),
        ("MULTI_VIEW", billboard && has(Keyword::MULTI_VIEW)),
        ("IMPOSTOR", billboard && has(Keyword::IMPOSTOR)),
        ("MERGED", billboard && attribute(TREE_ATTRIBUTE)),
        ("WIND_WEIGHTS", setup.wind && has(Keyword::WIND_WEIGHTS)),
        ("VERTEX_COLOR", attribute("COLOR_0")),
        ("ALPHA_TEST", has(Keyword::ALPHA_TEST)),
        ("WHOLE", matches!(feed, Feed::Ground | Feed::Terrain)),
    ];
    let shading = [
        ("BLEND", has(Keyword::BLEND)),
        ("NORMAL_MAP", has(Keyword::NORMAL_MAP)),
        ("DETAIL_MAP", has(Keyword::DETAIL_MAP)),
        ("UNLIT", has(Keyword::UNLIT) || has(Keyword::BAKED_LIGHT) || !(solid || attribute("NORMAL"))),
        ("BAKED_LIGHT", has(Keyword::BAKED_LIGHT)),
        ("BENT_NORMALS", has(Keyword::BENT_NORMALS) && attribute("NORMAL")),
        ("HAS_NORMAL", attribute("NORMAL")),
        ("HAS_TANGENT", attribute("TANGENT")),
        ("PINK", pink),
    ];
    let passes = [
        (Pass::Shadow, solid && !has(Keyword::BLEND)),
        (Pass::Depth, has(Keyword::PAINTED)),
        (Pass::Color, true),
        (Pass::Motion, setup.motion),
        (Pass::Overdraw, setup.overdraw),
        (Pass::Density, setup.density && matches!(feed, Feed::Ground | Feed::Terrain)),
        (Pass::Probe, setup.probe && matches!(feed, Feed::Chosen | Feed::Terrain)),
    ];
    // With weights the class decides nothing, so trunks and leaves can share a pipeline.
    let wind_class =
        if setup.wind && !has(Keyword::WIND_WEIGHTS) { key.keywords.wind_class() as u32 } else { 0 };
    let double_sided = has(Keyword::DOUBLE_SIDED);
    let painted = has(Keyword::PAINTED) && !pink;
    passes.into_iter().filter(|&(_, drawn)| drawn).map(move |(pass, _)| {
        let switches = placing.iter().chain(shading.iter().filter(|_| pass == Pass::Color));
        let switches = switches.filter(|&&(name, _)| {
            pass != Pass::Probe || ["BILLBOARD", "IMPOSTOR", "MERGED", "WIND_WEIGHTS"].contains(&name)
        });
        let double_sided = double_sided || matches!(pass, Pass::Shadow | Pass::Probe);
        let constants = switches
            .copied()
            .chain(feed.switches())
            .map(|(name, on)| (name, on.into()))
            .chain([("WIND_CLASS", wind_class)]);
        let constants = constants.filter(|&(_, value)| value > 0).collect();
        let painted = painted && pass == Pass::Color || pass == Pass::Density;
        let is_water = pass == Pass::Color && key.keywords.has(Keyword::WATER) && !pink;
        Permutation {
            pass,
            feed,
            constants,
            mode: key.mode,
            double_sided,
            is_water,
            painted,
            vertices: key.vertices.clone(),
        }
    })
}

impl Permutation {
    fn build(&self, gpu: &Gpu, shaders: &Shaders, setup: &Setup) -> wgpu::RenderPipeline {
        let constants = self.constants.iter().chain([(&"SAMPLES", &setup.samples)]);
        let constants: Vec<_> = constants.map(|(&name, &value)| (name, value.into())).collect();
        let VertexLayout { stride: array_stride, attributes, .. } = &VertexLayout::new(&self.vertices);
        let vertices = wgpu::VertexBufferLayout {
            array_stride: *array_stride,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes,
        };
        let [vertices, instances] = self.feed.layouts(vertices);
        let buffers = [vertices, instances, Probe::LAYOUT].map(Some);
        let layer = if self.painted { &shaders.painted } else { &shaders.layer };
        let groups = [&shaders.frame, &shaders.material, layer, &shaders.shadows].map(Some);
        let topology = match self.mode {
            Mode::Points => PrimitiveTopology::PointList,
            Mode::Lines => PrimitiveTopology::LineList,
            _ => PrimitiveTopology::TriangleList,
        };
        let cull_mode = (!self.double_sided).then_some(wgpu::Face::Back);
        let mut descriptor = PipelineDescriptor {
            constants: &constants,
            buffers: &buffers[..if self.pass == Pass::Probe { 3 } else { 2 }],
            primitive: wgpu::PrimitiveState { topology, cull_mode, ..Default::default() },
            depth: Some(depth_state(CompareFunction::Greater, true)),
            samples: setup.samples,
            ..PipelineDescriptor::new(
                &shaders.scene_module,
                &groups[..if self.pass == Pass::Color { 4 } else { 3 }],
                "outline_vertex",
            )
        };
        self.specialise(&mut descriptor);
        if self.constants.contains_key("IMPOSTOR") {
            self.trace_rays(&mut descriptor);
        }
        if self.is_water {
            (descriptor.vertex, descriptor.fragment) = ("water_vertex", Some("water_fragment"));
        }
        descriptor.build(gpu)
    }

    /// An impostor has entry points of its own.
    fn trace_rays(&self, descriptor: &mut PipelineDescriptor) {
        let (vertex, fragment) = match self.pass {
            Pass::Shadow => ("impostor_vertex", "impostor_shadow_fragment"),
            Pass::Color => ("impostor_vertex", "impostor_color_fragment"),
            Pass::Motion => ("impostor_motion_vertex", "impostor_motion_fragment"),
            Pass::Depth | Pass::Overdraw | Pass::Density | Pass::Probe => return,
        };
        (descriptor.vertex, descriptor.fragment) = (vertex, Some(fragment));
    }

    fn specialise(&self, descriptor: &mut PipelineDescriptor) {
        let [cut_out, blended, whole] =
            ["ALPHA_TEST", "BLEND", "WHOLE"].map(|name| self.constants.contains_key(name));
        let is_plain = whole && !cut_out;
        match self.pass {
            Pass::Shadow => {
                (descriptor.fragment, descriptor.samples) = ((!is_plain).then_some("shadow_fragment"), 1);
                descriptor.depth.iter_mut().for_each(|depth| depth.bias.slope_scale = -1.5);
            }
            Pass::Color => {
                let fragment = if is_plain { "whole_fragment" } else { "masked_fragment" };
                let fragment = if self.painted { "painted_fragment" } else { fragment };
                (descriptor.vertex, descriptor.fragment) = ("color_vertex", Some(fragment));
                let blend = blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                descriptor.color = Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() });
                let compare =
                    if self.painted { CompareFunction::GreaterEqual } else { CompareFunction::Greater };
                descriptor.depth = Some(depth_state(compare, !blended));
            }
            Pass::Depth => {
                descriptor.fragment = Some("overdraw_fragment");
                let write_mask = wgpu::ColorWrites::empty();
                descriptor.color = Some(wgpu::ColorTargetState { write_mask, ..LIGHT_FORMAT.into() });
            }
            Pass::Motion => {
                (descriptor.vertex, descriptor.fragment) = ("motion_vertex", Some("motion_fragment"));
                descriptor.color = Some(LIGHT_FORMAT.into());
            }
            Pass::Density => {
                (descriptor.vertex, descriptor.fragment) = ("color_vertex", Some("density_fragment"));
                descriptor.color = Some(LIGHT_FORMAT.into());
            }
            Pass::Overdraw => {
                let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..Default::default() };
                let blend = Some(wgpu::BlendState { color: add, alpha: add });
                (descriptor.fragment, descriptor.depth) = (Some("overdraw_fragment"), None);
                descriptor.color = Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() });
            }
            Pass::Probe => {
                (descriptor.vertex, descriptor.fragment) = ("probe_vertex", Some("probe_fragment"));
                (descriptor.color, descriptor.depth, descriptor.samples) =
                    (Some(PROBE_FORMAT.into()), None, 1);
                descriptor.primitive.topology = PrimitiveTopology::PointList;
            }
        }
    }
}
