//! The line that shows what a bake is doing. It is drawn only on a terminal.

use crate::context::Context;
use bake_pipeline::progress::Event;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

pub struct Progress<'a> {
    context: &'a Context,
    name: &'a str,
    bar: ProgressBar,
}

impl<'a> Progress<'a> {
    pub fn start(context: &'a Context, name: &'a str) -> Self {
        let style =
            ProgressStyle::with_template("{spinner:.green} {prefix} [{pos} steps, {elapsed}] {wide_msg}");
        let bar = if context.options.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        let bar = bar.with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { context, name, bar }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Phase(phase) => self.bar.set_prefix(format!("{}: {phase}", self.name.escape_debug())),
            Event::Action { stage, item } => {
                self.bar.set_message(format!("{stage} {}", item.escape_debug()));
                self.bar.inc(1);
            }
            Event::Waiting => self
                .bar
                .suspend(|| self.context.say("Waiting", &format!("for another bake of {}", self.name))),
        }
    }
}
