//! Splits a transform into what an instance can express and what has to go into a copy of the mesh.

use crate::quantizer::Quantizer;
use glam::{DMat3, DQuat, DVec3, Mat3, Vec3, dvec3};

/// A shear that moves no vertex by this share of the whole is an exporter's rounding.
const NEGLIGIBLE: f64 = 2e-5;

/// The matrix is `rotation * scale * residual`. The scale is positive.
#[derive(Debug)]
pub struct Decomposed {
    pub rotation: [f32; 4],
    pub scale: Vec3,
    /// Rounded, so that copies that are mirrored or sheared alike have the same one and share a batch.
    pub residual: Option<Mat3>,
}

impl Decomposed {
    pub fn of(matrix: DMat3) -> Self {
        // Every mirror is the mirror in X and a rotation.
        let mirror = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let [a, b, c] = [matrix.x_axis * mirror, matrix.y_axis, matrix.z_axis];
        // Gram-Schmidt leaves the rotation and an upper triangle.
        let x = a.normalize_or_zero();
        let y = b.reject_from_normalized(x).normalize_or_zero();
        let z = x.cross(y);
        let (scale, largest) =
            (dvec3(x.dot(a), y.dot(b), z.dot(c)), a.length().max(b.length()).max(c.length()));
        if scale.min_element() <= 1e-6 * largest {
            // It flattens the mesh, and no rotation can be told from that.
            return Self {
                rotation: [0.0, 0.0, 0.0, 1.0],
                scale: Vec3::ONE,
                residual: Some(matrix.as_mat3()),
            };
        }
        let shear = |amount: f64, scale: f64| match amount.abs() > NEGLIGIBLE * largest {
            true => Quantizer::new(-15).snap(amount / scale),
            false => 0.0,
        };
        let residual = DMat3::from_cols(
            DVec3::ZERO.with_x(mirror),
            dvec3(shear(x.dot(b), scale.x), 1.0, 0.0),
            dvec3(shear(x.dot(c), scale.x), shear(y.dot(c), scale.y), 1.0),
        );
        Self {
            rotation: DQuat::from_mat3(&DMat3::from_cols(x, y, z)).normalize().to_array().map(|v| v as f32),
            scale: scale.as_vec3(),
            residual: (residual != DMat3::IDENTITY).then(|| residual.as_mat3()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_parts_make_the_matrix_again(values in prop::array::uniform9(-3i8..=3)) {
            let matrix = DMat3::from_cols_array(&values.map(f64::from));
            let Decomposed { rotation, scale, residual } = Decomposed::of(matrix);
            let turn = Mat3::from_quat(glam::Quat::from_array(rotation));
            let again = turn * Mat3::from_diagonal(scale) * residual.unwrap_or(Mat3::IDENTITY);
            prop_assert!(again.as_dmat3().abs_diff_eq(matrix, 2e-4) && scale.min_element() > 0.0);
        }
    }

    #[test]
    fn all_mirrors_share_a_residual_and_rounding_makes_none() {
        let turn = DMat3::from_euler(glam::EulerRot::XYZ, 0.3, 1.1, -2.0).as_mat3().as_dmat3();
        let residual = |scale| Decomposed::of(turn * DMat3::from_diagonal(scale)).residual;
        assert_eq!(residual(dvec3(1.0, 100.0, 3.0)), None);
        assert_eq!(residual(dvec3(-1.0, -2.0, 3.0)), None);
        for scale in [dvec3(-1.0, 2.0, 3.0), dvec3(1.0, 1.0, -1.0), dvec3(-2.0, -2.0, -2.0)] {
            assert_eq!(residual(scale), Some(Mat3::from_diagonal(glam::vec3(-1.0, 1.0, 1.0))));
        }
    }
}
