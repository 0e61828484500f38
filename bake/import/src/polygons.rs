//! Splits the faces of OBJ and FBX, which may have any number of corners, into triangles.

use glam::{DVec3, Vec3};

/// Points out of the face's front, and is as long as twice its area.
pub fn normal(face: &[u32], positions: &[Vec3]) -> DVec3 {
    fan(face).map(|triangle| triangle_normal(triangle, positions)).sum()
}

/// Appends a fan where that covers the face exactly, and clips ears where it would not, as in a leaf's outline.
pub fn triangulate(face: &[u32], positions: &[Vec3], triangles: &mut Vec<u32>) {
    let turns_back = |triangle, facing: DVec3| triangle_normal(triangle, positions).dot(facing) < 0.0;
    let facing = (face.len() > 3).then(|| normal(face, positions).try_normalize()).flatten();
    let Some(facing) = facing.filter(|&facing| fan(face).any(|triangle| turns_back(triangle, facing))) else {
        return triangles.extend(fan(face).flatten());
    };
    let axes = <[_; 2]>::from(facing.any_orthonormal_pair());
    let outline = face.iter().map(|&corner| axes.map(|axis| axis.dot(positions[corner as usize].as_dvec3())));
    let mut corners: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(outline, &[], &mut corners);
    let ears = corners.as_chunks::<3>().0.iter().map(|ear| ear.map(|corner| face[corner as usize]));
    triangles
        .extend(ears.flat_map(|[a, b, c]| if turns_back([a, b, c], facing) { [a, c, b] } else { [a, b, c] }));
}

fn fan(face: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..face.len()).map(|last| [face[0], face[last - 1], face[last]])
}

fn triangle_normal(triangle: [u32; 3], positions: &[Vec3]) -> DVec3 {
    let [a, b, c] = triangle.map(|corner| positions[corner as usize].as_dvec3());
    (b - a).cross(c - a)
}
