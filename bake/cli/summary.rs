//! What a user is told after a bake.

use crate::context::Context;
use crate::terminal::{self, row, table};
use bake_bundle::index::{Counts, Tier};
use bake_pipeline::driver::Report;
use bake_pipeline::project::Job;
use indicatif::{DecimalBytes, HumanCount};
use serde::Serialize;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

/// A pack of a thousand files can have a thousand notes; `--json` has them all.
const MAX_NOTES: usize = 20;

#[derive(Default, Serialize)]
struct StageTotal {
    done: usize,
    cached: usize,
    seconds: f64,
}

pub fn show(context: &Context, job: &Job, report: &Report) {
    report.notes.iter().take(MAX_NOTES).for_each(|note| context.say("note:", note));
    if report.notes.len() > MAX_NOTES {
        context.say("note:", &format!("and {} more notes", report.notes.len() - MAX_NOTES));
    }
    let (folder, time) = (context.show(&job.bundle), seconds(total_time(report)));
    let cached = report.actions.iter().filter(|record| record.cached).count();
    let (label, headline) = match (report.unchanged, cached) {
        (true, _) => ("Unchanged", format!("{folder}, checked in {time}")),
        (false, 0) => ("Baked", format!("{folder} in {time}")),
        (false, _) => (
            "Baked",
            format!("{folder} in {time}, {cached} of {} steps from the cache", report.actions.len()),
        ),
    };
    let tiers = report.index.tiers.iter().map(|tier| (&tier.name, &tier.counts));
    context.say_table(
        label,
        &headline,
        &[counts_table("tier", tiers), views_table(&report.index.tiers)].concat(),
    );
    if context.options.timings {
        terminal::say_table("Timings", &format!("of {}", job.name), &timings(report));
    }
}

pub fn json(context: &Context, job: &Job, report: &Report) -> Value {
    let tiers: BTreeMap<_, _> = report.index.tiers.iter().map(|tier| (&tier.name, tier.counts)).collect();
    let phases: Vec<_> = report
        .phases
        .iter()
        .map(|(name, time)| json!({ "name": name, "seconds": time.as_secs_f64() }))
        .collect();
    json!({
        "name": job.name,
        "folder": context.show(&job.bundle),
        "unchanged": report.unchanged,
        "seconds": total_time(report).as_secs_f64(),
        "tiers": tiers,
        "views": BTreeMap::from_iter(report.index.tiers.iter().filter_map(|tier| Some((&tier.name, tier.views?)))),
        "notes": report.notes,
        "phases": phases,
        "stages": stage_totals(report),
    })
}

/// A row of counts for each tier or layer.
pub fn counts_table<'a>(
    heading: &str,
    counts: impl Iterator<Item = (&'a String, &'a Counts)>,
) -> Vec<String> {
    let mut rows = vec![row![heading, "draws", "triangles", "instances", "on the GPU", "download"]];
    rows.extend(counts.map(|(name, counts)| {
        let [draws, triangles, instances] =
            [counts.draws, counts.triangles, counts.instances].map(HumanCount);
        row![
            name,
            draws,
            triangles,
            instances,
            DecimalBytes(counts.gpu_bytes),
            DecimalBytes(counts.download_bytes)
        ]
    }));
    table(&rows, &[1, 2, 3, 4, 5])
}

/// A row for each worst view that was looked for, or nothing.
pub fn views_table(tiers: &[Tier]) -> Vec<String> {
    let mut rows = vec![row!["worst view", "draws", "triangles", ""]];
    for (name, views) in tiers.iter().filter_map(|tier| Some((&tier.name, tier.views?))) {
        let both = [views.triangles, views.draws].into_iter().flatten();
        rows.extend(
            both.map(|view| row![name, HumanCount(view.draws), HumanCount(view.triangles), view.stand()]),
        );
    }
    rows.dedup();
    if rows.len() > 1 { table(&rows, &[1, 2]) } else { Vec::new() }
}

fn timings(report: &Report) -> Vec<String> {
    let mut phases = vec![row!["phase", "time"]];
    phases.extend(report.phases.iter().map(|(phase, time)| row![phase, seconds(*time)]));
    let mut tables = vec![table(&phases, &[1])];
    if !report.actions.is_empty() {
        let mut stages = vec![row!["stage", "done", "cached", "time (steps overlap)"]];
        let totals = stage_totals(report).into_iter();
        stages
            .extend(totals.map(|(stage, t)| {
                row![stage, t.done, t.cached, seconds(Duration::from_secs_f64(t.seconds))]
            }));
        let mut steps: Vec<_> = report.actions.iter().collect();
        steps.sort_by_key(|record| Reverse(record.time));
        let mut slowest = vec![row!["slowest steps", "", "time"]];
        slowest
            .extend(steps.iter().take(5).map(|record| row![record.stage, record.item, seconds(record.time)]));
        tables.extend([table(&stages, &[1, 2, 3]), table(&slowest, &[2])]);
    }
    tables.join(&String::new())
}

fn stage_totals(report: &Report) -> BTreeMap<&str, StageTotal> {
    let mut totals = BTreeMap::<_, StageTotal>::new();
    for record in &report.actions {
        let total = totals.entry(record.stage.as_str()).or_default();
        *if record.cached { &mut total.cached } else { &mut total.done } += 1;
        total.seconds += record.time.as_secs_f64();
    }
    totals
}

fn total_time(report: &Report) -> Duration {
    report.phases.iter().map(|&(_, time)| time).sum()
}

fn seconds(time: Duration) -> String {
    if time.as_secs() == 0 {
        format!("{:.1} ms", time.as_secs_f64() * 1e3)
    } else {
        format!("{:.2} s", time.as_secs_f64())
    }
}
