//! Joins pieces into plants, from the ground up: each goes to the likeliest plant that it has a bond with, or
//! begins its own.

use super::bonds::{self, Bond, Pair};
use super::nearby::Nearby;
use super::piece::{Piece, gap, is_flat};
use bake_bundle::Aabb;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The lowest leaves of a tree may begin heaps of their own, which a later sweep gives to the tree.
const SWEEPS: usize = 4;
/// This many whole plants may be a wood, with others scattered among them.
const WOOD: usize = 8;
/// Copies that would add up to more triangles than this stay instances.
const HEAVY: usize = 10_000_000;

/// Pieces that are one plant.
pub struct Heap {
    pub whole: Piece,
    /// Indices of the pieces. The first is the lowest.
    pub members: Vec<usize>,
    /// Whether it is the ground that others stand on.
    pub is_ground: bool,
}

impl Heap {
    pub fn take(&mut self, mut other: Self, bond: Bond) {
        self.whole.take(&other.whole, bond == Bond::Hangs);
        self.members.append(&mut other.members);
    }
}

pub fn join(pieces: &mut [Piece]) -> Vec<Heap> {
    let heaps = heap_up(pieces);
    if mark_planted(pieces, &heaps) { heap_up(pieces) } else { heaps }
}

/// Copies are judged together. If many of them stand by themselves, those that touch something do so by chance.
fn mark_planted(pieces: &mut [Piece], heaps: &[Heap]) -> bool {
    // For each kind: its copies, those that stand by themselves, and those that were joined to something.
    let mut votes: FxHashMap<_, [usize; 3]> = FxHashMap::default();
    let is_wood = heaps.iter().filter(|heap| heap.whole.is_whole()).count() >= WOOD;
    for heap in heaps {
        let (is_field, whole) = (is_field(pieces, heap), &heap.whole);
        // In a dense wood, every fern is under some tree.
        let is_undergrowth = |piece: &Piece| {
            let is_low = piece.bounds.min.y < whole.bounds.min.y + 0.3 * whole.bounds.height();
            let is_own = piece.is_complete || piece.offset(whole) > 0.1 && !piece.name.is_organ();
            is_wood && whole.is_whole() && piece.is_upright && is_low && is_own
        };
        for (place, piece) in heap.members.iter().map(|&member| &pieces[member]).enumerate() {
            let [copies, free, joined] = votes.entry(piece.kind).or_default();
            *copies += 1;
            *free += usize::from(place == 0 || is_field || is_undergrowth(piece));
            *joined += usize::from(place > 0);
        }
    }
    let mut changes = false;
    for piece in pieces.iter_mut().filter(|piece| piece.kind.is_some()) {
        let [copies, free, joined] = votes[&piece.kind];
        piece.is_planted = free >= 3 && 4 * free > copies;
        changes |= piece.is_planted && joined > 0;
    }
    changes
}

/// Whether a heap is a meadow or a wood: far wider than any member, and one member deep or all upright.
fn is_field(pieces: &[Piece], Heap { whole, members, .. }: &Heap) -> bool {
    let members = || members.iter().map(|&member| &pieces[member]);
    let largest = members().map(Piece::size).fold(0.0, f64::max);
    let (width, height) = (whole.bounds.width(), whole.bounds.height());
    let is_upright = 10 * members().filter(|piece| piece.is_upright).count() > 7 * members().len();
    let is_layer = is_flat(whole.bounds) && height < 3.0 * largest || is_upright && width > 1.3 * height;
    width > 3.0 * largest && is_layer || whole.triangles > HEAVY
}

fn heap_up(pieces: &[Piece]) -> Vec<Heap> {
    let single = |(index, &whole): (usize, &Piece)| Heap { whole, members: vec![index], is_ground: false };
    let mut heaps: Vec<Heap> = pieces.iter().enumerate().map(single).collect();
    let ground = find_ground(pieces).map(|index| heaps.remove(index));
    for _ in 0..SWEEPS {
        let before = heaps.len();
        heaps = sweep(heaps, |pair| pair.bond());
        if heaps.len() == before {
            break;
        }
    }
    // Two or three slim things are as likely posts.
    if pieces.iter().filter(|piece| piece.has_blade).count() > 3 {
        heaps = sweep(sweep(heaps, |pair| pair.tuft()), |pair| pair.tuft());
    }
    if let Some(ground) = ground {
        put_on_ground(&mut heaps, ground);
    }
    heaps
}

fn sweep(mut heaps: Vec<Heap>, bond: impl Fn(&Pair) -> Option<Bond>) -> Vec<Heap> {
    if heaps.len() < 2 {
        return heaps;
    }
    heaps.sort_by(|a, b| a.whole.bounds.min.y.total_cmp(&b.whole.bounds.min.y));
    // Each with the box under which `nearby` knows it. One that another has taken has no members.
    let mut hosts: Vec<(Heap, Aabb<DVec3>)> = Vec::new();
    let (mut nearby, mut near) = (Nearby::default(), Vec::new());
    for heap in heaps {
        let (piece, around) = (heap.whole, heap.whole.bounds.grown(0.05 * heap.whole.size()));
        nearby.search(around, &mut near);
        near.retain(|&host| !hosts[host].0.members.is_empty() && gap(hosts[host].1, around) == 0.0);
        let bonds = near.iter().filter_map(|&host| {
            let pair = Pair::new(&piece, &hosts[host].0.whole);
            bond(&pair).map(|bond| (host, bond, pair.doubt()))
        });
        let best = bonds.min_by(|(.., a), (.., b)| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
        let host = match best {
            Some((host, bond, _)) => {
                for &other in near.iter().filter(|&&other| other != host && bond == Bond::Hangs) {
                    let (bearer, post) = (&hosts[host].0.whole, &hosts[other].0.whole);
                    if Pair::new(&piece, post).spans(bearer) {
                        let post = &mut hosts[other].0;
                        let post = Heap { members: std::mem::take(&mut post.members), ..*post };
                        hosts[host].0.take(post, Bond::Stands);
                    }
                }
                hosts[host].0.take(heap, bond);
                host
            }
            None => {
                hosts.push((heap, Aabb::<DVec3>::EMPTY));
                hosts.len() - 1
            }
        };
        let (Heap { whole, members, .. }, known) = &mut hosts[host];
        let reach = bonds::reach(whole);
        if known.union(reach) != *known {
            // With room to grow, so that a tree is entered a few times and not for each leaf.
            *known = reach.grown(if members.len() > 1 { 0.25 * reach.width() } else { 0.0 });
            nearby.insert(host, *known);
        }
    }
    hosts.into_iter().map(|(heap, _)| heap).filter(|heap| !heap.members.is_empty()).collect()
}

/// The piece that the others may stand on. It is no foot: it would make one plant of them all.
fn find_ground(pieces: &[Piece]) -> Option<usize> {
    let all: Aabb<DVec3> = pieces.iter().map(|piece| piece.bounds).collect();
    let is_ground = |piece: &&Piece| {
        let Piece { bounds, name, .. } = piece;
        let is_low = bounds.min.y <= all.min.y + 0.25 * all.height();
        let may_be = name.is_ground || !name.is_proper && !name.is_organ() && piece.is_foliage != Some(true);
        may_be && is_low && bounds.width() > 0.6 * all.width()
    };
    let candidates = pieces.iter().enumerate().filter(|(_, piece)| is_ground(piece));
    let (index, ground) = candidates.max_by(|a, b| a.1.bounds.width().total_cmp(&b.1.bounds.width()))?;
    let is_on_hill = |piece: &&Piece| piece.stands && piece.size() < 0.25 * ground.bounds.width();
    let is_hill = || {
        ground.bounds.width() > ground.bounds.height()
            && (ground.name.is_ground || 2 * pieces.iter().filter(is_on_hill).count() > pieces.len())
    };
    (is_flat(ground.bounds) || is_hill()).then_some(index)
}

/// A plot of soil belongs to the one plant on it, or to the blades on it. Ground under more is a thing by itself.
fn put_on_ground(heaps: &mut Vec<Heap>, mut ground: Heap) {
    let bounds = ground.whole.bounds;
    let is_on_it = |heap: &Heap| {
        let own = heap.whole.bounds;
        own.touches(bounds, 0.1 * own.longest_side()) && super::piece::overlap(own, bounds) > 0.3
    };
    let on_it: Vec<&Piece> = heaps.iter().filter(|heap| is_on_it(heap)).map(|heap| &heap.whole).collect();
    let plants = on_it.iter().filter(|piece| !piece.is_scrap()).count();
    let is_plot = on_it.iter().any(|piece| bounds.width() < 2.5 * piece.size());
    // Leaves around a low core are turned every way.
    let is_core = plants == 0 && 2 * on_it.iter().filter(|piece| piece.is_upright).count() < on_it.len();
    if plants <= 1 && (is_plot || is_core) {
        heaps.extract_if(.., |heap| is_on_it(heap)).for_each(|heap| ground.take(heap, Bond::Hangs));
    } else {
        ground.is_ground = !on_it.is_empty();
    }
    heaps.push(ground);
}
