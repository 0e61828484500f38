//! What a bake is doing, and how long each phase of it took.

use std::time::{Duration, Instant};

pub enum Event<'a> {
    Phase(&'static str),
    /// An action begins.
    Action {
        stage: &'a str,
        item: &'a str,
    },
    /// Another process is baking the same bundle.
    Waiting,
}

/// Hears of events, from any thread.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

/// Times the phases of a bake, which follow one another, and announces each.
pub(crate) struct Clock<'a> {
    pub observer: Observer<'a>,
    phases: Vec<(&'static str, Instant)>,
}

impl<'a> Clock<'a> {
    pub fn new(observer: Observer<'a>) -> Self {
        Self { observer, phases: Vec::new() }
    }

    pub fn begin(&mut self, phase: &'static str) {
        (self.observer)(Event::Phase(phase));
        self.phases.push((phase, Instant::now()));
    }

    pub fn finish(self) -> Vec<(&'static str, Duration)> {
        let ends = self.phases.iter().skip(1).map(|&(_, start)| start).chain([Instant::now()]);
        self.phases.iter().zip(ends).map(|(&(phase, start), end)| (phase, end - start)).collect()
    }
}
