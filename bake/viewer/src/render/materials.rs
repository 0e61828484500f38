//! Materials as `surface.wgsl` reads them.

use super::textures::ImageKey;
use super::uniforms::{self, SLOTS, Slot};
use super::{Renderer, painted};
use bake_bundle::Bundle;
use bake_bundle::billboard::Views;
use bake_bundle::extras::DETAIL_EXTENSION;
use bake_bundle::gltf::{self, TextureInfo, Wrap};
use bake_bundle::impostor::Impostor;
use bake_bundle::reader::{Error, Material, Scene};
use bake_bundle::water::Water;
use glam::{DVec3, UVec2, vec3};
use std::collections::BTreeMap;
use wgpu::{AddressMode, BindingResource, FilterMode};

/// glTF's constant for a filter that does not blend texels.
const NEAREST: u32 = 9728;

/// Each slot in the shader's order, and whether it holds sRGB colour.
fn slots(material: &gltf::Material) -> [(Option<TextureInfo>, bool); SLOTS] {
    let textures = material.textures();
    let slot = |name: &str| Some(textures.iter().find(|(own, _)| own == name)?.1.clone());
    [
        (slot("baseColorTexture"), true),
        (slot("emissiveTexture"), true),
        (slot("normalTexture"), false),
        (slot("metallicRoughnessTexture"), false),
        (slot("occlusionTexture"), false),
        (slot("depthTexture"), false),
        (slot("detailTexture"), true),
    ]
}

impl uniforms::Impostor {
    fn new(impostor: &Impostor, views: Views) -> Self {
        let Impostor { center, radius, depth, shadow_bias, sunlit, solid, offsets, below, ref rings } =
            *impostor;
        let (grid, last_ring) = (UVec2::from(views.grid).as_vec2(), rings.len() as f32 - 1.0);
        Self {
            center,
            radius,
            offsets: offsets.into(),
            depth,
            grid,
            last_ring,
            shadow_bias,
            sunlit: sunlit.into(),
            solid,
            below: below as f32,
            ..Self::default()
        }
    }
}

impl uniforms::Material {
    fn new(Material { gltf, extras, .. }: &Material) -> Self {
        let or_one = |factor: Option<f64>| factor.unwrap_or(1.0) as f32;
        let slot = |(info, _): (Option<TextureInfo>, _)| {
            let Some((set, transform)) = info.as_ref().map(TextureInfo::mapping) else {
                return Slot { uv_set: -1.0, ..Slot::default() };
            };
            let [a, b, c, d, x, y] = transform.to_cols_array();
            Slot { u: vec3(a, c, x), v: vec3(b, d, y), uv_set: set as f32, ..Slot::default() }
        };
        let [base_color_slot, emission_slot, normal_slot, metal_rough_slot, occlusion_slot, depth_slot, _] =
            slots(gltf).map(slot);
        let impostor = extras.impostor.as_ref().zip(extras.views);
        let Water { color, clarity, speed, waves, foam, caustics } = extras.water.unwrap_or_default();
        Self {
            water: uniforms::Water { color, clarity, speed, waves, foam, caustics },
            base_color: gltf.base_color().into(),
            wind_weights: extras.wind_weights.unwrap_or_default().normalized().into(),
            emission: DVec3::from(gltf.emissive_factor).as_vec3() * gltf.emissive_strength(),
            cutoff: gltf.cutoff(),
            metallic: or_one(gltf.pbr.metallic_factor),
            roughness: or_one(gltf.pbr.roughness_factor),
            normal_scale: or_one(gltf.normal_texture.as_ref().and_then(|info| info.scale)),
            occlusion_strength: or_one(gltf.occlusion_texture.as_ref().and_then(|info| info.strength)),
            base_color_slot,
            emission_slot,
            normal_slot,
            metal_rough_slot,
            occlusion_slot,
            depth_slot,
            impostor: impostor
                .map(|(impostor, views)| uniforms::Impostor::new(impostor, views))
                .unwrap_or_default(),
            rings: impostor.map(|(impostor, _)| impostor.ring_uniforms()).unwrap_or_default(),
            view_grid: extras.views.map_or(UVec2::ONE, |views| views.grid.into()),
            view_count: extras.views.map_or(1, |views| views.count),
            tint_mask: extras.tint_mask.map_or(0, |mask| mask as u32),
            detail_size: or_one(gltf.extensions.get(DETAIL_EXTENSION).and_then(|own| own["size"].as_f64())),
            ..Self::default()
        }
    }
}

impl Renderer {
    /// A bind group for each of a scene's materials, and the images that could not be loaded.
    pub(super) fn load_materials(
        &mut self,
        bundle: &Bundle,
        scene: &Scene,
    ) -> (Vec<wgpu::BindGroup>, Vec<Error>) {
        let image = |(info, srgb): (Option<TextureInfo>, bool)| {
            info.map(|info| ImageKey::new(bundle, &scene.textures[info.index].uri, srgb))
        };
        let wanted = scene.materials.iter().flat_map(|material| slots(&material.gltf)).filter_map(image);
        let arrays =
            scene.materials.iter().flat_map(|material| painted::arrays(bundle, scene, material)).flatten();
        let faults = self.textures.load(&self.gpu, bundle, wanted.chain(arrays).collect());

        // Adapters allow only a few thousand samplers, and there are few kinds.
        let mut samplers = BTreeMap::new();
        let mut bind = |material: &Material| {
            let uniform = self.gpu.buffer(wgpu::BufferUsages::UNIFORM, &[uniforms::Material::new(material)]);
            let is_cut_out = material.gltf.alpha_mode == gltf::AlphaMode::Mask;
            let slots = slots(&material.gltf).map(|slot| {
                let settings = slot
                    .0
                    .as_ref()
                    .map(|info| scene.textures[info.index].sampler.clone())
                    .unwrap_or_default();
                let kind =
                    ([settings.wrap_s, settings.wrap_t], settings.mag_filter == Some(NEAREST), is_cut_out);
                let sampler = samplers.entry(kind).or_insert_with(|| self.sampler(kind.0, kind.1, kind.2));
                (self.textures.view(image(slot).as_ref()), sampler.clone())
            });
            let mut resources = vec![uniform.as_entire_binding()];
            for (view, sampler) in &slots {
                resources.extend([BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
            }
            self.gpu.bind(&self.shaders.material, &resources)
        };
        (scene.materials.iter().map(&mut bind).collect(), faults)
    }

    pub(super) fn sampler(&self, wrap: [Wrap; 2], nearest: bool, is_cut_out: bool) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Mirror => AddressMode::MirrorRepeat,
        });
        // Leaves lie many deep and at every angle, so anisotropy would take most of the frame. Mesa's software
        // filter has no limit on its taps, and spends minutes on one sliver of a triangle.
        let is_isotropic = nearest || is_cut_out || self.gpu.is_software();
        self.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: if nearest { FilterMode::Nearest } else { FilterMode::Linear },
            min_filter: FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: if is_isotropic { 1 } else { self.setup.anisotropy },
            ..Default::default()
        })
    }
}
