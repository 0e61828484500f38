//! Vertices and instances as `vertex.wgsl` reads them.

use crate::gpu::Gpu;
use bake_bundle::accessor::{AttributeLayout, Format};
use bake_bundle::billboard::TREE_ATTRIBUTE;
use bake_bundle::detail::Level;
use bake_bundle::gltf::Component;
use bake_bundle::reader::{Instance, Primitive};
use bake_bundle::wind::WEIGHTS_ATTRIBUTE;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use wgpu::{BufferUsages, IndexFormat, VertexAttribute, VertexFormat};

/// The attributes that can feed each location of `Vertex`, in order of preference.
const LOCATIONS: [(u32, &[&str]); 7] = [
    (0, &["POSITION"]),
    (1, &["NORMAL"]),
    (2, &["TANGENT"]),
    (3, &["TEXCOORD_0"]),
    (4, &["TEXCOORD_1"]),
    (5, &[TREE_ATTRIBUTE, "COLOR_0"]),
    (13, &[WEIGHTS_ATTRIBUTE, bake_bundle::water::ATTRIBUTE]),
];

/// Interleaved attributes, each as small as the file has it.
pub struct VertexLayout {
    pub stride: u64,
    pub attributes: Vec<VertexAttribute>,
    names: Vec<Option<&'static str>>,
}

impl VertexLayout {
    pub fn new(layout: &AttributeLayout) -> Self {
        let names = LOCATIONS.map(|(_, names)| names.iter().copied().find(|&name| layout.contains_key(name)));
        let mut stride = 0;
        let attribute = |(name, shader_location): (&Option<&str>, u32)| {
            // A shader's every input needs a source. It ignores those that the mesh lacks.
            let Some(name) = *name else {
                return VertexAttribute { format: VertexFormat::Float32, offset: 0, shader_location };
            };
            let format = vertex_format(layout[name]);
            stride += format.size();
            VertexAttribute { format, offset: stride - format.size(), shader_location }
        };
        let attributes = names.iter().zip(LOCATIONS.map(|(location, _)| location)).map(attribute).collect();
        Self { stride, attributes, names: names.into() }
    }

    fn interleave(&self, primitive: &Primitive) -> Vec<u32> {
        let stride = self.stride as usize / 4;
        let mut words = vec![0; primitive.positions().len() * stride];
        for (name, attribute) in self.names.iter().zip(&self.attributes) {
            let Some(source) = name.map(|name| &primitive.attributes[name]) else { continue };
            let elements = source.values.chunks_exact(source.format.element.width());
            for (vertex, element) in words[attribute.offset as usize / 4..].chunks_mut(stride).zip(elements) {
                let padded = || std::array::from_fn::<_, 4, _>(|i| element.get(i).copied().unwrap_or(1.0));
                let snorm = |value: f32| (value * 127.0 + 0.5f32.copysign(value)) as i8 as u8;
                match attribute.format {
                    VertexFormat::Snorm8x4 => vertex[0] = u32::from_ne_bytes(padded().map(snorm)),
                    VertexFormat::Unorm8x4 => {
                        vertex[0] = u32::from_ne_bytes(padded().map(|v| (v * 255.0 + 0.5) as u8))
                    }
                    VertexFormat::Unorm16x2 => {
                        vertex[0] = bytemuck::cast([0, 1].map(|i| (element[i] * 65535.0 + 0.5) as u16));
                    }
                    _ => vertex.iter_mut().zip(element).for_each(|(word, value)| *word = value.to_bits()),
                }
            }
        }
        words
    }
}

fn vertex_format(format: Format) -> VertexFormat {
    match (format.normalized.then_some(format.component), format.element.width()) {
        (Some(Component::I8), _) => VertexFormat::Snorm8x4,
        (Some(Component::U8), _) => VertexFormat::Unorm8x4,
        (Some(Component::U16), 2) => VertexFormat::Unorm16x2,
        (_, 2) => VertexFormat::Float32x2,
        (_, 3) => VertexFormat::Float32x3,
        _ => VertexFormat::Float32x4,
    }
}

/// One primitive's buffers.
#[derive(Clone)]
pub struct GpuGeometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_format: IndexFormat,
    pub index_count: u32,
    pub triangles: u64,
}

impl GpuGeometry {
    pub fn upload(gpu: &Gpu, primitive: &Primitive) -> Self {
        let (indices, index_format) = if primitive.positions().len() <= u16::MAX.into() {
            let pair = |pair: &[u32]| [pair[0] as u16, pair[pair.len() - 1] as u16];
            let pairs: Vec<_> = primitive.indices.chunks(2).map(pair).collect();
            (gpu.buffer(BufferUsages::INDEX, &pairs), IndexFormat::Uint16)
        } else {
            (gpu.buffer(BufferUsages::INDEX, &primitive.indices), IndexFormat::Uint32)
        };
        let vertices = VertexLayout::new(&primitive.layout()).interleave(primitive);
        Self {
            vertices: gpu.buffer(BufferUsages::VERTEX, &vertices),
            indices,
            index_format,
            index_count: primitive.indices.len() as u32,
            triangles: primitive.triangles(),
        }
    }
}

/// `Instance` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GpuInstance {
    pivot: Vec3,
    lod: u32,
    rotation: [f32; 4],
    scale: Vec3,
    tint: Vec3,
    share: [f32; 2],
}

impl GpuInstance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![6 => Float32x3, 7 => Uint32, 8 => Float32x4, 9 => Float32x3, 10 => Float32x3, 11 => Float32x2],
    };

    pub fn new(instance: &Instance, Level { lod, share }: Level) -> Self {
        let Instance { pivot, rotation, scale, tint } = *instance;
        Self { pivot: pivot.as_vec3(), lod: lod as u32, rotation: rotation.into(), scale, tint, share }
    }
}

/// `Probe` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Probe {
    pub eye: Vec3,
    pub time: f32,
    pub heading: Vec2,
    pub first_pixel: u32,
}

impl Probe {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![12 => Float32x4, 14 => Float32x2, 15 => Uint32],
    };
}
