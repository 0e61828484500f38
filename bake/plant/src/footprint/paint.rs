//! Settles islands that overlap into some that do not.

use super::opacity::Opacity;
use bake_texture::{Footprint, Island, Span};

/// Cards often stop a texel short of the picture's sides.
const NEARLY_ALL: f32 = 0.995;

/// Islands are added from the largest to the smallest. One that lies mostly on another becomes part of it, unless it
/// cuts out a much smaller part, whose coverage would then be lost in that of the whole.
pub struct Canvas {
    /// Each row's runs, as the column after the last and the island's number. Islands count from 1.
    rows: Vec<Vec<(u16, u8)>>,
    /// By number. The first stands for what is unused.
    cells: Vec<usize>,
    opacities: Vec<Opacity>,
    is_cutout: bool,
    scratch: Vec<(u16, u8)>,
}

impl Canvas {
    pub fn new(rows: u16, is_cutout: bool) -> Self {
        let (cells, opacities) =
            (usize::from(rows) * usize::from(Footprint::COLUMNS), vec![Opacity::default()]);
        let rows = vec![vec![(Footprint::COLUMNS, 0)]; rows.into()];
        Self { rows, cells: vec![cells], opacities, is_cutout, scratch: Vec::new() }
    }

    /// Whether no further island could change anything.
    pub fn is_done(&self) -> bool {
        !self.is_cutout && self.is_whole()
    }

    fn area(&self) -> usize {
        self.rows.len() * usize::from(Footprint::COLUMNS)
    }

    fn is_whole(&self) -> bool {
        self.cells.len() == 2 && self.cells[1] as f32 >= NEARLY_ALL * self.area() as f32
    }

    pub fn add(&mut self, spans: &[Span], opacity: &Opacity) {
        let mut under = vec![0; self.cells.len()];
        for &[row, start, end] in spans {
            let (row, mut from) = (&self.rows[usize::from(row)], start);
            for &(after, number) in &row[row.partition_point(|run| run.0 <= start)..] {
                under[usize::from(number)] += usize::from(after.min(end) - from);
                if after >= end {
                    break;
                }
                from = after;
            }
        }
        let (own, host) = (Island::cells(spans), (1..under.len()).max_by_key(|&number| under[number]));
        let is_apart = 4 * under[0] > 3 * own;
        let is_nested =
            |host: usize| self.is_cutout && 3 * own < 2 * self.cells[host] && 256 * own >= self.area();
        let has_room = self.cells.len() <= Footprint::MOST_ISLANDS;
        let (number, covers) = match host {
            Some(host) if !(is_apart || has_room && is_nested(host)) => (host, false),
            // The smallest share one number.
            Some(_) if !has_room => (Footprint::MOST_ISLANDS, false),
            _ => {
                self.cells.push(0);
                self.opacities.push(Opacity::default());
                (self.cells.len() - 1, !is_apart)
            }
        };
        self.opacities[number].add(opacity);
        if covers || under[0] > 0 {
            spans.iter().for_each(|&span| self.paint(span, number as u8, covers));
        }
    }

    /// Gives `number` the unused cells of a span, or if it `covers` the others, all of them.
    fn paint(&mut self, [row, start, end]: Span, number: u8, covers: bool) {
        let (row, runs) = (&mut self.rows[usize::from(row)], &mut self.scratch);
        // With the runs on either side, which the new one may join.
        let touched = row.partition_point(|run| run.0 < start)
            ..row.len().min(row.partition_point(|run| run.0 <= end) + 1);
        let mut from = touched.start.checked_sub(1).map_or(0, |before| row[before].0);
        for &(after, old) in &row[touched.clone()] {
            let new = if covers || old == 0 { number } else { old };
            for (to, number) in [(after.min(start), old), (after.min(end), new), (after, old)] {
                if to > from {
                    self.cells[usize::from(old)] -= usize::from(to - from);
                    self.cells[usize::from(number)] += usize::from(to - from);
                    runs.pop_if(|run| run.1 == number);
                    runs.push((to, number));
                    from = to;
                }
            }
        }
        row.splice(touched, runs.drain(..));
    }

    pub fn finish(self) -> Footprint {
        let island = |opacity: &Opacity| Island { spans: Vec::new(), opacity: opacity.grid() };
        let mut islands: Vec<_> = self.opacities.iter().map(island).collect();
        if self.is_whole() {
            let mut whole = Footprint::whole();
            whole.islands[0].opacity = islands.swap_remove(1).opacity;
            return whole;
        }
        for (y, row) in (0..).zip(&self.rows) {
            row.iter().fold(0, |start, &(end, number)| {
                islands[usize::from(number)].spans.push([y, start, end]);
                end
            });
        }
        islands.swap_remove(0);
        islands.retain(|island| !island.spans.is_empty());
        islands.sort();
        Footprint { rows: self.rows.len() as u16, islands }
    }
}
