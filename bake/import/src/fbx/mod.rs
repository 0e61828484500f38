//! Reads FBX, binary or ASCII, through ufbx.

mod materials;
mod meshes;
mod motion;
mod nodes;

use crate::materials::SourceMaterial;
use crate::scene::SourceScene;
use crate::{ImportSettings, limits, phong};
use bake_build::{Context, Error, Result, SourceFile};
use bytes::Bytes;
use glam::{DAffine3, DVec3};
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, WarningType};

pub fn is_fbx(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara FBX") || bytes.starts_with(b"; FBX")
}

/// What the file shows, in metres with Y up, and the materials that its meshes use.
pub fn read(
    context: &Context,
    file: &SourceFile,
    bytes: &Bytes,
    settings: &ImportSettings,
) -> Result<(SourceScene, Vec<SourceMaterial>)> {
    let fbx = load(bytes)?;
    let mut scene = SourceScene::of_file(file);
    scene.notes.extend(left_out(&fbx));
    let mut tree = nodes::flatten(&fbx, &mut scene.notes)?;
    if !settings.freeze {
        motion::refuse(&fbx, &tree)?;
    }
    scene.meshes = meshes::read(&mut tree, bytes.len(), &mut scene.notes)?;
    let used = scene.renumber_materials();
    let materials = materials::read(context, (file, bytes), &fbx, &tree, &used);
    scene.nodes = tree.nodes;
    let drafts = phong::convert(context, materials, settings.keep_blend, &mut scene);
    Ok((scene, drafts))
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let memory_limit = limits::decoded_bytes(bytes.len());
    let options = LoadOpts {
        // It gets these bytes and no others: it would also read OBJ, and open the files that a model names.
        file_format: ufbx::FileFormat::Fbx,
        load_external_files: false,
        open_file_cb: ufbx::OpenFileCb::Ref(&|_, _| None),
        temp_allocator: AllocatorOpts { memory_limit, ..Default::default() },
        result_allocator: AllocatorOpts { memory_limit, ..Default::default() },
        node_depth_limit: limits::DEPTH as u32,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        // The default depends on the system.
        path_separator: b'/',
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| {
        let over =
            |what: String| Error::new(what).hint("if the file is not damaged, split it or simplify it");
        match error.type_ {
            ErrorType::MemoryLimit => {
                over(format!("once decoded it is over the limit of {memory_limit} bytes"))
            }
            ErrorType::NodeDepthLimit => {
                over(format!("its nodes are over the limit of {} levels", limits::DEPTH))
            }
            _ => Error::new(format!("it is not valid FBX: {}", error.description.to_lowercase()))
                .hint("export or download it again"),
        }
    })
}

fn left_out(fbx: &ufbx::Scene) -> impl Iterator<Item = String> {
    let is_damage = |warning: &ufbx::Warning| {
        matches!(warning.type_, WarningType::IndexClamped | WarningType::TruncatedArray)
    };
    let notes = [
        (!fbx.nurbs_surfaces.is_empty(), "NURBS surfaces are left out: convert them to polygons"),
        (
            fbx.metadata.warnings.iter().any(is_damage),
            "some corners lack their data, and took that of others",
        ),
    ];
    notes.into_iter().filter(|&(applies, _)| applies).map(|(_, note)| note.into())
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

/// ufbx takes its sines from the platform, whose last bits differ. So only the first 30 or so are kept.
fn affine(m: &ufbx::Matrix) -> DAffine3 {
    let linear = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22];
    let size = f64::from(linear.iter().fold(f32::MIN_POSITIVE, |size, &value| size.max(value.abs() as f32)));
    let snap = |value: f64, size: f64| {
        let step = libm::scalbn(1.0, libm::ilogb(size) - 30);
        (value / step).round() * step + 0.0
    };
    DAffine3::from_mat3_translation(
        glam::DMat3::from_cols_array(&linear.map(|value| snap(value, size))),
        DVec3::new(m.m03, m.m13, m.m23).map(|value| snap(value, 1.0)),
    )
}
