//! Whether one piece is a part of another, which reaches at least as low.
//!
//! Geometry decides. The more speaks for a piece being a plant (a name, an origin at its foot, materials of its
//! own), the plainer the geometry has to be.

use super::piece::{Piece, gap, is_flat, overlap};
use crate::names::Organ;
use bake_bundle::Aabb;
use glam::{DVec3, Vec3Swizzles};

/// A piece that begins higher than this share of the two is off the ground.
const ALOFT: f64 = 0.08;
/// A crown spreads at most this far from its trunk, for each metre above the ground.
const SPREAD: f64 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum Bond {
    /// As a crown on its trunk, or a leaf over it.
    Hangs,
    /// On the ground with it, as a fir's lowest boughs or a bush's sprigs.
    Stands,
}

pub struct Pair<'a> {
    piece: &'a Piece,
    host: &'a Piece,
    shares_origin: bool,
    /// Where the host meets the ground.
    ground: f64,
    /// How far above that the piece begins, as a share of the height of the two.
    lift: f64,
    /// That of the larger.
    size: f64,
}

/// Holds every piece that can have a bond with `host`, seen from above.
pub fn reach(host: &Piece) -> Aabb<DVec3> {
    host.bounds
        .grown((0.05 * host.size()).max(host.bounds.height() * if host.has_stem() { 1.0 } else { 0.5 }))
}

impl<'a> Pair<'a> {
    pub fn new(piece: &'a Piece, host: &'a Piece) -> Self {
        let both = host.bounds.union(piece.bounds);
        let origins = piece.origin.zip(host.origin);
        let shared = origins.filter(|(a, b)| a.distance(*b) <= 1e-4 * both.longest_side()).map(|(a, _)| a.y);
        // What reaches below a shared origin is buried, and lifts nothing off the ground.
        let level = shared.filter(|y| (0.0..0.3 * both.height()).contains(&(y - both.min.y)));
        let ground = level.unwrap_or(host.bounds.min.y);
        let lift = (piece.bounds.min.y - ground) / both.height().max(f64::MIN_POSITIVE);
        Self {
            piece,
            host,
            shares_origin: shared.is_some(),
            ground,
            lift,
            size: piece.size().max(host.size()),
        }
    }

    pub fn bond(&self) -> Option<Bond> {
        // Among scattered copies some overlap by chance, so only what is squarely on top counts.
        if self.piece.is_planted && !self.shares_origin {
            let is_on_top = self.lift > 0.2 && self.piece.offset(self.host) < 0.1 && self.touches(0.05);
            let is_new = self.piece.kind != self.host.kind && self.host.has_stem() && !self.host.is_complete;
            return (is_on_top && is_new).then_some(Bond::Hangs);
        }
        if self.lift > ALOFT {
            self.hangs().then_some(Bond::Hangs)
        } else {
            (self.completes() || self.interlocks()).then_some(Bond::Stands)
        }
    }

    /// Blades that touch nothing, and stand closer than they are tall, are a tuft.
    pub fn tuft(&self) -> Option<Bond> {
        let Self { piece, host, .. } = self;
        let is_grass = |piece: &Piece| !piece.is_whole() && !piece.is_planted && !piece.name.is(Organ::Trunk);
        let is_unnamed = !piece.name.is_proper && !host.name.is_proper;
        let height = piece.bounds.height().min(host.bounds.height());
        (is_grass(piece)
            && is_grass(host)
            && piece.has_blade
            && host.has_blade
            && (is_unnamed || piece.name.original == host.name.original)
            && self.touches(0.35 * height / self.size))
        .then_some(Bond::Stands)
    }

    /// Whether the piece, which hangs on `bearer`, also rests on the host: a roof on its posts.
    pub fn spans(&self, bearer: &Piece) -> bool {
        let Self { piece, host, .. } = self;
        let needs_more = piece.offset(bearer) > 0.15 || is_flat(piece.bounds);
        let is_over = piece.bounds.holds(host.bounds.center().with_y(piece.bounds.min.y), 0.0);
        let is_spoken_for = piece.name.family != 0 && piece.name.family == bearer.name.family;
        needs_more && is_over && !is_spoken_for && host.is_scrap() && self.lift > 0.2 && self.touches(0.02)
    }

    /// Orders the hosts that would do, likeliest first. A larger foot reaches further.
    pub fn doubt(&self) -> (bool, bool, f64) {
        let (piece, foot) = (self.piece.bounds, self.host.foot);
        let apart = (piece.min - foot.max).max(foot.min - piece.max).max(DVec3::ZERO).length();
        let distance = 2.0 * apart + piece.center().xz().distance(foot.center().xz());
        let is_stranger = self.piece.name.family != self.host.name.family;
        (!self.shares_origin, is_stranger, distance / foot.longest_side().max(f64::MIN_POSITIVE).sqrt())
    }

    /// Whether the two are centred on one origin, as a pack's plants are where nobody laid them out.
    pub fn is_stacked(&self) -> bool {
        self.shares_origin && self.piece.offset(self.host) < 0.15
    }

    /// For a piece above the ground: a crown on its trunk, but not a tree further up a slope.
    fn hangs(&self) -> bool {
        let Self { piece, host, lift, .. } = *self;
        let is_second_trunk = self.is_second_trunk();
        let adds = piece.materials != host.materials || piece.name.is_another_organ(host.name);
        if piece.name.is_organ() && !is_second_trunk && piece.name.is_like(host.name) && adds {
            return piece.bounds.touches(host.bounds, 0.5 * host.bounds.height()) || self.is_over_stem();
        }
        let is_another_of_a_kind = piece.is_complete && self.is_within(host.materials) && !self.is_small();
        if is_another_of_a_kind || is_flat(host.bounds) && host.name.is_proper || self.is_side_by_side() {
            return false;
        }
        let (stands, is_named) = (piece.stands && !self.shares_origin, piece.name.is_proper);
        if !self.touches(0.05) {
            return !stands && !piece.name.is_species && self.is_over_stem();
        }
        let least_lift = match (stands || piece.name.is_next_to(host.name), is_named || is_second_trunk) {
            _ if self.is_kin() && self.is_small() && !(stands && piece.name.is_species) => ALOFT,
            (_, false) if piece.offset(host) <= 0.3 => ALOFT,
            (_, true) if piece.offset(host) <= 0.3 && !host.is_complete => ALOFT,
            (true, true) if piece.offset(host) <= 0.15 => 0.2,
            (true, true) => return false,
            (true, false) => 0.3,
            (false, true) => 0.25,
            (false, false) if overlap(piece.bounds, host.bounds) >= 0.3 => ALOFT,
            (false, false) => 0.2,
        };
        lift > least_lift
    }

    /// Whether the piece hangs clear of the ground, where the crown of the host's trunk would be.
    fn is_over_stem(&self) -> bool {
        let (piece, host) = (self.piece.bounds, self.host);
        let clearance = piece.min.y - self.ground;
        host.has_stem()
            && !host.is_complete
            && clearance > (0.25 * host.foot.height()).max(0.5 * piece.height())
            && piece.min.y < host.bounds.max.y + 0.2 * host.bounds.height()
            && gap(piece, host.foot) < SPREAD * (piece.max.y - self.ground)
    }

    /// For a piece on the ground that is what the host lacks: a fir's needles, but not another plant in its spot.
    fn completes(&self) -> bool {
        let Self { piece, host, .. } = *self;
        let is_family = piece.name.family == host.name.family;
        let is_split_by_material = piece.materials.count_ones() == 1 && is_family;
        let fits = is_split_by_material
            || [(piece, host), (host, piece)].iter().any(|(a, b)| is_named_part(a, b) || is_trunk_of(a, b));
        let is_new = piece.materials & host.materials == 0 || piece.name.is_another_organ(host.name);
        let is_in_line = piece.offset(host) <= 0.3 || self.meets_at_origin();
        fits && is_new && (is_family || !self.is_second_trunk()) && is_in_line && self.touches(0.05)
    }

    /// For a piece on the ground that is more of the same: sprigs, fronds, the walls of a hut.
    fn interlocks(&self) -> bool {
        let Self { piece, host, .. } = *self;
        if !self.touches(0.02) {
            return false;
        }
        let shared = overlap(piece.bounds, host.bounds);
        let (small, large) = if piece.size() < host.size() { (piece, host) } else { (host, piece) };
        // Leaves that hang to the ground, or lie on it.
        let is_litter = |leaves: &Piece, tree: &Piece| {
            !leaves.is_whole() && !leaves.name.is_species && leaves.materials & !tree.crown == 0
        };
        if shared >= 0.5 && (is_litter(piece, host) || is_litter(host, piece)) {
            return true;
        }
        if piece.name.is_proper || host.name.is_proper {
            // Blender gives the loose parts of `Fern` the names `Fern.001` and so on.
            let is_namesake = piece.name.original == host.name.original && piece.kind != host.kind;
            let is_alike = !piece.is_whole() && !host.is_whole() && small.size() > 0.4 * large.size();
            return is_namesake
                && is_alike
                && !self.is_stacked()
                && (shared >= 0.6 || self.meets_at_origin());
        }
        if !piece.name.is_like(host.name) || self.is_second_trunk() && self.is_stacked() {
            return false;
        }
        match (small.is_whole(), large.is_whole()) {
            // Much detail is a plant by itself, unless it is well inside the other.
            (false, false) => small.triangles < 200 || shared >= 0.3 || self.meets_at_origin(),
            (true, true) => {
                let is_fitting = shared >= 0.8 && small.size() < 0.5 * large.size();
                is_fitting && small.materials & large.materials == 0 || self.is_twin_stem()
            }
            _ => {
                let is_another = self.is_stacked() && self.is_within(host.materials) && !self.is_small();
                shared >= 0.5 && small.offset(large) <= 0.3 && !is_another
            }
        }
    }

    /// Whether both are stems with crowns that rise from one spot.
    fn is_twin_stem(&self) -> bool {
        let Self { piece, host, .. } = self;
        let is_stem = |piece: &Piece| piece.has_stem() && !piece.is_complete;
        let height = piece.bounds.height().min(host.bounds.height());
        is_stem(piece)
            && is_stem(host)
            && gap(piece.foot, host.foot) < 0.1 * height
            && piece.foot.width() < 0.5 * height
    }

    fn touches(&self, share: f64) -> bool {
        self.piece.bounds.touches(self.host.bounds, share * self.size)
    }

    /// Whether both grow from the origin that they share. Once transforms are applied, everything shares one.
    fn meets_at_origin(&self) -> bool {
        let is_near =
            |piece: &Piece| piece.origin.is_some_and(|at| piece.bounds.holds(at, 0.05 * piece.size()));
        self.shares_origin && is_near(self.piece) && is_near(self.host)
    }

    /// Whether the artist slid them apart along the ground. If their origins are in their middles, the smaller
    /// only seems to be off the ground.
    fn is_side_by_side(&self) -> bool {
        let Self { piece, host, .. } = self;
        let level = |piece: &Piece| piece.origin.filter(|&at| piece.bounds.contains(at)).map(|at| at.y);
        let is_level = level(piece).zip(level(host)).is_some_and(|(a, b)| (a - b).abs() < 1e-3 * self.size);
        is_level && !self.shares_origin && overlap(piece.bounds, host.bounds) < 0.5
    }

    fn is_within(&self, materials: u128) -> bool {
        self.piece.materials & !materials == 0
    }

    /// Whether its like hang on the host already.
    fn is_kin(&self) -> bool {
        self.is_within(self.host.crown)
    }

    fn is_small(&self) -> bool {
        self.piece.size() < 0.6 * self.host.size()
    }

    fn is_second_trunk(&self) -> bool {
        self.piece.name.is(Organ::Trunk) && self.host.name.is(Organ::Trunk)
    }
}

/// `Leaves` are a part of a bare `Oak`; but a `Branch` beside it, or beside any whole tree, is a prop.
fn is_named_part(part: &Piece, other: &Piece) -> bool {
    let is_unfinished = other.name.is_organ() || !other.name.is_telling;
    let is_bare = part.name.is(Organ::Foliage) && other.is_foliage == Some(false);
    part.name.is_organ()
        && part.name.is_like(other.name)
        && (part.name.family == other.name.family || is_unfinished || is_bare)
}

/// Slim and opaque, inside foliage of about its height: true in any language.
fn is_trunk_of(trunk: &Piece, crown: &Piece) -> bool {
    let (height, width) = (trunk.bounds.height(), trunk.bounds.width());
    (trunk.is_foliage, crown.is_foliage) == (Some(false), Some(true))
        && height > 1.5 * width
        && width < crown.bounds.width()
        && (0.3..1.3).contains(&(height / crown.bounds.height()))
}
