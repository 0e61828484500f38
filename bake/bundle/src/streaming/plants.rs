//! Plants as a static buffer of instances, in runs that are culled and thinned whole.

use crate::Aabb;
use crate::reader::Instance;
use crate::tiles::plants::MAX_RANK;
use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};
use half::f16;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// One instance, in formats that a GPU fetches.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Plant {
    /// On the ground of its tile's level.
    pub pivot: Vec3,
    /// Linear, in 255ths.
    pub tint: [u8; 3],
    /// The rank in the low four bits, and the tile's level in the high four.
    pub rank_and_level: u8,
    /// In 32767ths.
    pub rotation: [i16; 4],
    /// Half floats: the scale, and how much higher the ground of the next level is.
    pub scale_and_rise: [u16; 4],
}

/// Some plants of one model, those of the highest rank first.
#[derive(Clone, Debug)]
pub struct Run {
    /// In [`crate::reader::Scene::batches`].
    pub batch: usize,
    /// Of its tile.
    pub quarter: usize,
    pub first: u32,
    /// By rank: how many have at least that.
    pub counts: [u32; MAX_RANK as usize + 1],
    /// Around the pivots, at both levels.
    pub pivots: Aabb<Vec3>,
    /// The least and the greatest of each plant's largest scale.
    pub scales: [f32; 2],
}

#[derive(Debug)]
pub struct Plants {
    /// No other buffer has had this number.
    pub id: u64,
    pub instances: Vec<Plant>,
    /// In their order in `instances`: by batch, and then by quarter.
    pub runs: Vec<Run>,
    /// Of all runs together.
    pub pivots: Aabb<Vec3>,
    pub max_scale: f32,
}

impl Plant {
    /// At level 0.
    pub fn new(instance: &Instance, rank: u32) -> Self {
        let half = |value: f32| f16::from_f32(value.clamp(1e-4, 6e4)).to_bits();
        Self {
            pivot: instance.pivot.as_vec3(),
            tint: (instance.tint * 255.0 + 0.5).as_u8vec3().into(),
            rank_and_level: rank.min(MAX_RANK) as u8,
            rotation: instance.rotation.to_array().map(|c| (c * 32767.0 + 0.5f32.copysign(c)) as i16),
            scale_and_rise: [half(instance.scale.x), half(instance.scale.y), half(instance.scale.z), 0],
        }
    }

    /// Raises it by `ground[0]`, the height at `level`. `ground[1]` is that at the next.
    pub fn seated(mut self, level: u32, ground: [f32; 2]) -> Self {
        self.pivot.y += ground[0];
        self.scale_and_rise[3] = f16::from_f32(ground[1] - ground[0]).to_bits();
        Self { rank_and_level: self.rank() as u8 | (level as u8) << 4, ..self }
    }

    #[inline]
    pub fn rank(&self) -> usize {
        usize::from(self.rank_and_level & 15)
    }

    #[inline]
    pub fn level(&self) -> u32 {
        u32::from(self.rank_and_level >> 4)
    }

    #[inline]
    pub fn rise(&self) -> f32 {
        f16::from_bits(self.scale_and_rise[3]).to_f32()
    }

    #[inline]
    pub fn scale(&self) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| f16::from_bits(self.scale_and_rise[axis]).to_f32()))
    }

    #[inline]
    pub fn instance(&self) -> Instance {
        Instance {
            pivot: self.pivot.as_dvec3(),
            rotation: Quat::from_vec4(Vec4::from(self.rotation.map(f32::from)) / 32767.0),
            scale: self.scale(),
            tint: Vec3::from(self.tint.map(f32::from)) / 255.0,
        }
    }
}

impl Run {
    pub fn all(&self) -> Range<usize> {
        self.first as usize..(self.first + self.counts[0]) as usize
    }
}

impl Plants {
    /// From lists that are sorted by their batch and quarter.
    pub fn new(lists: impl IntoIterator<Item = ((usize, usize), Vec<Plant>)>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (mut instances, mut runs) = (Vec::new(), Vec::new());
        for ((batch, quarter), mut plants) in lists.into_iter().filter(|(_, plants)| !plants.is_empty()) {
            plants.sort_by_key(|plant| std::cmp::Reverse(plant.rank()));
            let counts = std::array::from_fn(|rank| plants.partition_point(|one| one.rank() >= rank) as u32);
            let pivots =
                plants.iter().flat_map(|one| [one.pivot, one.pivot + Vec3::Y * one.rise()]).collect();
            let sizes = plants.iter().map(|one| one.scale().max_element());
            let scales = sizes.fold([f32::MAX, 0.0], |[least, most], size| [least.min(size), size.max(most)]);
            runs.push(Run { batch, quarter, first: instances.len() as u32, counts, pivots, scales });
            instances.extend(plants);
        }
        instances.shrink_to_fit();
        let pivots = runs.iter().map(|run| run.pivots).collect();
        let max_scale = runs.iter().map(|run| run.scales[1]).fold(0.0, f32::max);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), instances, runs, pivots, max_scale }
    }
}
