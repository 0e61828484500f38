//! Triangles that lie on each other, as when an artist gives a leaf a back face by copying it.
//!
//! A simplifier tears such a surface apart, so it gets one side only.

use rustc_hash::{FxHashMap, FxHashSet};

/// One triangle from each set that has the same corners, facing as its neighbours do.
/// `places` gives vertices at one position the same number.
pub fn one_side(triangles: &[[u32; 3]], places: &[u32]) -> Vec<[u32; 3]> {
    let corners = |index: usize| triangles[index].map(|vertex| places[vertex as usize]);
    let key = |index| {
        let mut key = corners(index);
        key.sort_unstable();
        key
    };
    let mut copies = FxHashMap::<_, u32>::default();
    (0..triangles.len()).for_each(|index| *copies.entry(key(index)).or_default() += 1);
    if copies.len() == triangles.len() {
        return triangles.to_vec();
    }
    let edges = |index| {
        let [a, b, c] = corners(index);
        [(a, b), (b, c), (c, a)]
    };
    let mut along = FxHashMap::<_, Vec<usize>>::default();
    for index in 0..triangles.len() {
        edges(index).into_iter().for_each(|edge| along.entry(edge).or_default().push(index));
    }
    // Triangles without a twin show which side is the outside, so they are on top of the stack.
    let mut stack: Vec<usize> = (0..triangles.len()).rev().collect();
    stack.sort_by_key(|&index| copies[&key(index)] == 1);
    let (mut side, mut taken) = (Vec::new(), FxHashSet::default());
    while let Some(index) = stack.pop() {
        if taken.insert(key(index)) {
            side.push(triangles[index]);
            stack.extend(
                edges(index).into_iter().filter_map(|(from, to)| along.remove(&(to, from))).flatten(),
            );
        }
    }
    side
}
