//! A sweep's results as a ranked table, as JSON and as CSV.

use std::collections::HashSet;
use std::io;

use enginebay_lab::PathValue;
use enginebay_scene::Units;
use enginebay_text::{grouped, printable};
use enginebay_world::quantity::Unit;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::grid::{self, Grid, Shard};
use super::{Best, Outcome};
use crate::cli::figures::{FailureReport, LengthUnit};
use crate::cli::measured::{number, symbol};
use crate::cli::terminal::{self, Table};
use crate::cli::trace::as_text;
use crate::wording::counted;

/// More would bury the table. JSON and CSV have all.
const MOST_FAILURES_SHOWN: usize = 5;

pub struct Results<'a> {
    pub scene: String,
    pub units: Units,
    pub engines: Vec<String>,
    /// As they were typed.
    pub measures: Vec<(&'a str, Unit)>,
    pub best: Best,
    pub shard: Option<Shard>,
    pub grid: Grid<'a>,
    /// In the grid's order.
    pub outcomes: Vec<Outcome>,
}

#[derive(Serialize)]
struct Report<'r> {
    scene: &'r str,
    length_unit: LengthUnit,
    total: usize,
    shard: Option<Shard>,
    runs: Vec<RunReport<'r>>,
}

#[derive(Serialize)]
struct RunReport<'r> {
    run: usize,
    rank: Option<usize>,
    engine: &'r str,
    values: Fields<'r, Value>,
    measures: Fields<'r, f32>,
    steps: u64,
    failure: Option<FailureReport>,
}

/// An object whose keys keep their order.
struct Fields<'r, T>(Vec<(&'r str, T)>);

impl<T: Serialize> Serialize for Fields<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Results<'_> {
    /// Places in `outcomes`, the best first. Those with no first measure follow, and the failed ones come last.
    pub fn ranking(&self) -> Vec<usize> {
        let badness = |place: usize| {
            let (outcome, value) = (&self.outcomes[place], self.outcomes[place].measures[0]);
            let signed = if self.best == Best::Lowest { value + 0.0 } else { 0.0 - value };
            ((outcome.has_failed(), !value.is_finite()), if value.is_finite() { signed } else { 0.0 })
        };
        let mut places: Vec<_> = (0..self.outcomes.len()).collect();
        places.sort_by(|&a, &b| {
            let [a, b] = [a, b].map(badness);
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        });
        places
    }

    /// A measure with its unit.
    pub fn heading(&self, measure: usize) -> String {
        let (typed, unit) = self.measures[measure];
        match symbol(unit, self.units) {
            "" => printable(typed),
            symbol => format!("{} [{symbol}]", printable(typed)),
        }
    }

    /// Runs that fail alike, as on an engine that is missing, are told of once.
    pub fn announce_failures(&self) {
        let (mut seen, mut unshown) = (HashSet::new(), 0);
        for outcome in &self.outcomes {
            let cause = match &outcome.ending {
                Ok(ending) => ending.failure.as_ref().map(ToString::to_string),
                Err(error) => Some(error.root_cause().to_string()),
            };
            let Some(cause) = cause else { continue };
            if seen.len() < MOST_FAILURES_SHOWN && seen.insert(cause.clone()) {
                let values: Vec<_> = self.grid.values(outcome.run).iter().map(PathValue::to_string).collect();
                terminal::error(format_args!("with {}: {cause}", values.join(", ")));
            } else {
                unshown += 1;
            }
        }
        if unshown > 0 {
            terminal::error(format_args!("{} more failed; --json and --csv tell why", grouped(unshown)));
        }
    }

    pub fn print(&self, top: usize) -> io::Result<()> {
        let has_engines = self.engines.len() > 1;
        let headings = ["RANK>".to_owned()].into_iter().chain(has_engines.then(|| "ENGINE".into()));
        let headings =
            headings.chain(self.grid.axes.iter().map(|axis| format!("{}>", printable(&axis.path))));
        let measures = (0..self.measures.len()).map(|measure| format!("{}>", self.heading(measure)));
        let mut table = Table::new(&headings.chain(measures).collect::<Vec<_>>());
        let ranks = self.ranks();
        for place in self.ranking().into_iter().take(top) {
            let outcome = &self.outcomes[place];
            let cells = [ranks[place].map_or("-".into(), |rank| rank.to_string())].into_iter();
            let cells = cells.chain(has_engines.then(|| self.engine(outcome).to_owned()));
            let cells = cells.chain(self.grid.values(outcome.run).into_iter().map(|it| it.value));
            let shown = |&value: &f32| if outcome.has_failed() { "failed".into() } else { number(value) };
            table.row(cells.chain(outcome.measures.iter().map(shown)));
        }
        if !table.is_empty() {
            table.print()?;
        }
        if let Some(more @ 1..) = self.outcomes.len().checked_sub(top) {
            terminal::print(format_args!("and {} more; --top, --json and --csv give all", grouped(more)))?;
        }
        let mut summary = format!("{}: {}", self.scene, counted(self.outcomes.len(), "run", "runs"));
        if let Some(Shard { index, count }) = self.shard {
            summary += &format!(" of {} (shard {index}/{count})", self.grid.runs);
        }
        if let failed @ 1.. = self.outcomes.iter().filter(|it| it.has_failed()).count() {
            summary += &format!(", of which {failed} failed");
        }
        let (end, other) =
            if self.best == Best::Lowest { ("lowest", "highest") } else { ("highest", "lowest") };
        terminal::print(format_args!("\n{summary}. The {end} ranks first; --best {other} turns that round"))
    }

    pub fn json(&self) -> impl Serialize {
        let runs = self.outcomes.iter().zip(self.ranks()).map(|(outcome, rank)| {
            let paths = self.grid.axes.iter().map(|axis| axis.path.as_str());
            let values = self.grid.values(outcome.run).into_iter().map(|it| grid::json(&it.value));
            RunReport {
                run: outcome.run + 1,
                rank,
                engine: self.engine(outcome),
                values: Fields(paths.zip(values).collect()),
                measures: Fields(self.measures.iter().map(|it| it.0).zip(outcome.measures.clone()).collect()),
                steps: outcome.ending.as_ref().map_or(0, |ending| ending.steps),
                failure: self.failure(outcome),
            }
        });
        let (length_unit, runs) = (LengthUnit::of(self.units), runs.collect());
        Report { scene: &self.scene, length_unit, total: self.grid.runs, shard: self.shard, runs }
    }

    pub fn csv(&self) -> anyhow::Result<Vec<u8>> {
        let text = |text: &str| as_text(&printable(text)).into_owned();
        let mut writer = csv::Writer::from_writer(Vec::new());
        let typed = self.grid.axes.iter().map(|axis| &*axis.path).chain(self.measures.iter().map(|it| it.0));
        writer.write_record(["run", "engine"].into_iter().chain(typed).chain(["failure"]).map(text))?;
        for outcome in &self.outcomes {
            let cell =
                |it: PathValue| if grid::json(&it.value).is_number() { it.value } else { text(&it.value) };
            let values = self.grid.values(outcome.run).into_iter().map(cell);
            let measures =
                outcome.measures.iter().map(|it| if it.is_finite() { it.to_string() } else { String::new() });
            let failure = self.failure(outcome).map(|it| text(&format!("{}: {}", it.reason, it.message)));
            let start = [(outcome.run + 1).to_string(), text(self.engine(outcome))];
            writer.write_record(
                start.into_iter().chain(values).chain(measures).chain([failure.unwrap_or_default()]),
            )?;
        }
        Ok(writer.into_inner()?)
    }

    /// By place in `outcomes`, from 1. A run whose first measure is no number has none.
    fn ranks(&self) -> Vec<Option<usize>> {
        let mut ranks = vec![None; self.outcomes.len()];
        for (rank, place) in (1..).zip(self.ranking()) {
            ranks[place] = self.outcomes[place].measures[0].is_finite().then_some(rank);
        }
        ranks
    }

    fn engine(&self, outcome: &Outcome) -> &str {
        &self.engines[self.grid.engine(outcome.run)]
    }

    fn failure(&self, outcome: &Outcome) -> Option<FailureReport> {
        match &outcome.ending {
            Ok(ending) => ending.failure.as_ref().map(FailureReport::from),
            Err(error) => {
                let engine = self.engine(outcome).to_owned();
                Some(FailureReport { engine, reason: "bad_scene", step: 0, message: format!("{error:#}") })
            }
        }
    }
}
