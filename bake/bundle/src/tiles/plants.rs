//! A tile's plants: for each model, a column of integers for each property.

use super::packing::{Packer, Unpacker};
use crate::Malformed;
use crate::reader::Instance;
use glam::{DQuat, DVec2, Quat, Vec3, dvec2, dvec3, vec3};
use std::collections::BTreeMap;
use std::f32::consts::PI;

/// The most plants that a tile may draw.
pub const MAX_PLANTS: usize = 1 << 22;
pub const MAX_RANK: u32 = 15;

/// How many steps make a metre, a turn, a tangent, a factor of 1 and white.
const METRE: f64 = 1024.0;
const TURN: f64 = 65536.0;
const TILT: f64 = 65536.0;
const SCALE: f64 = 1048576.0;
const WHITE: f64 = 4096.0;

/// X, Z, lift, yaw, two of tilt, three of scale, three of tint, and rank. Scales and tints after the first are
/// differences from it, since they mostly go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record([i64; 13]);

/// By model.
pub type Lists = BTreeMap<usize, Vec<Record>>;

impl Record {
    /// The height of `instance`'s pivot is that above the ground. Unless it `is_exact`, it may turn by a degree.
    pub fn new(instance: &Instance, rank: u32, is_exact: bool) -> Self {
        let steps = |value: f64, unit: f64| (value * unit + 0.5f64.copysign(value)) as i64;
        let angle = |value: f64, unit: f64, coarse: f64| {
            if is_exact { steps(value, unit) } else { steps(value, coarse) * (unit / coarse) as i64 }
        };
        // The rotation is a turn about Y, and then one about a level axis.
        let q = instance.rotation.as_dquat();
        let twist = dvec2(q.y, q.w).normalize_or(DVec2::Y);
        let swing = q * DQuat::from_xyzw(0.0, -twist.x, 0.0, twist.y);
        let tilt = dvec2(swing.x, swing.z) / (1.0 + swing.w);
        let yaw = f64::from(libm::atan2f(twist.x as f32, twist.y as f32) / PI);
        let [x, lift, z] = instance.pivot.to_array().map(|value| steps(value, METRE));
        let [width, height, depth] = instance.scale.to_array().map(|value| steps(value.into(), SCALE).max(1));
        let [red, green, blue] = instance.tint.to_array().map(|value| steps(value.into(), WHITE));
        Self([
            x,
            z,
            lift,
            angle(yaw, TURN, 512.0).rem_euclid(TURN as i64),
            angle(tilt.x, TILT, 256.0),
            angle(tilt.y, TILT, 256.0),
            width,
            height - width,
            depth - width,
            green,
            red - green,
            blue - green,
            rank.min(MAX_RANK).into(),
        ])
    }

    /// X and Z.
    #[inline]
    pub fn at(&self) -> DVec2 {
        dvec2(self.0[0] as f64, self.0[1] as f64) / METRE
    }

    /// How many of its model's `thinning` distances it outlasts.
    pub fn rank(&self) -> u32 {
        self.0[12].clamp(0, MAX_RANK.into()) as u32
    }

    pub fn scale(&self) -> Vec3 {
        let [width, height, depth] = [self.0[6], self.0[6] + self.0[7], self.0[6] + self.0[8]];
        vec3(width as f32, height as f32, depth as f32) / SCALE as f32
    }

    /// The plant, where the ground is `ground` metres high.
    pub fn instance(&self, ground: f64) -> Instance {
        let [_, _, lift, yaw, a, b, _, _, _, green, red, blue, _] = self.0;
        let (sin, cos) = libm::sincosf(PI * (yaw as f64 / TURN) as f32);
        let [a, b] = [a, b].map(|value| (value as f64 / TILT) as f32);
        let swing = Quat::from_xyzw(2.0 * a, 0.0, 2.0 * b, 1.0 - a * a - b * b) / (1.0 + a * a + b * b);
        Instance {
            pivot: dvec3(self.at().x, ground + lift as f64 / METRE, self.at().y),
            rotation: swing * Quat::from_xyzw(0.0, sin, 0.0, cos),
            scale: self.scale(),
            tint: vec3((green + red) as f32, green as f32, (green + blue) as f32) / WHITE as f32,
        }
    }
}

/// The section, and how many of its bytes each model takes.
pub fn encode(lists: Lists) -> (Vec<u8>, BTreeMap<usize, usize>) {
    let (mut packer, mut sizes) = (Packer::default(), BTreeMap::new());
    for (model, records) in lists.into_iter().filter(|(_, records)| !records.is_empty()) {
        let (start, mut records) = (packer.0.len(), Vec::from_iter(&records));
        records.sort_unstable();
        packer.unsigned(model as u64);
        packer.unsigned(records.len() as u64);
        let mut before = records[0].0[0];
        packer.signed(before);
        let step = |record: &&Record| record.0[0] - std::mem::replace(&mut before, record.0[0]);
        packer.column(&Vec::from_iter(records.iter().map(step)));
        (1..13).for_each(|i| packer.column(&Vec::from_iter(records.iter().map(|record| record.0[i]))));
        sizes.insert(model, packer.0.len() - start);
    }
    (packer.0, sizes)
}

/// Refuses a model outside `models`, and more than `most` plants.
pub fn decode(section: &[u8], models: std::ops::Range<usize>, most: usize) -> Result<Lists, Malformed> {
    let (mut unpacker, mut lists, mut room) = (Unpacker(section), Lists::new(), most.min(MAX_PLANTS));
    while !unpacker.0.is_empty() {
        let (model, count) = (unpacker.unsigned()? as usize, unpacker.unsigned()? as usize);
        if !models.contains(&model) {
            return Err(Malformed(format!("it has plants of model {model}, which does not exist")));
        }
        room = room.checked_sub(count).ok_or(Malformed("it has more plants than it may".into()))?;
        let (mut records, mut x) = (vec![Record([0; 13]); count], unpacker.signed()?);
        for i in 0..13 {
            records.iter_mut().zip(unpacker.column(count)?).for_each(|(record, value)| record.0[i] = value);
        }
        for record in &mut records {
            x = x.saturating_add(record.0[0]);
            record.0[0] = x;
        }
        lists.entry(model).or_default().append(&mut records);
    }
    Ok(lists)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn a_plant_comes_back_as_it_was(
            pivot in [-1e6..1e6, -90.0..90.0, -1e6..1e6], turn in [-1f32..1.0, -1f32..1.0, -1f32..1.0, -1f32..1.0],
            scale in [0.01f32..50.0, 0.01f32..50.0, 0.01f32..50.0], is_upside_down: bool, is_exact: bool,
        ) {
            let upright = if is_upside_down { 0.0 } else { 1.0 };
            let rotation = Quat::from_xyzw(turn[0], turn[1] * upright, turn[2], turn[3] * upright).normalize();
            let plant = Instance { pivot: pivot.into(), rotation, scale: scale.into(), tint: vec3(0.25, 1.0, 0.5) };
            let records = vec![Record::new(&plant, 3, is_exact), Record::new(&Instance::IDENTITY, 0, is_exact)];
            let lists = decode(&encode([(2, records)].into()).0, 0..3, 2).unwrap();
            let read = lists[&2].iter().find(|record| record.rank() == 3).unwrap().instance(0.0);
            prop_assert!(read.pivot.abs_diff_eq(plant.pivot, 5e-4) && read.tint == plant.tint);
            prop_assert!(read.scale.abs_diff_eq(plant.scale, 1e-5));
            let moved = Vec3::AXES.map(|axis| (read.rotation * axis).distance(rotation * axis));
            prop_assert!(moved.iter().all(|&moved| moved < if is_exact { 1e-4 } else { 0.018 }), "{moved:?}");
        }
    }
}
