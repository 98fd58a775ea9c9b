//! `--events`: each is printed as it happens, since a long run has more than the memory holds.

use std::io::{self, BufWriter, IsTerminal, Write};

use console::{Alignment, measure_text_width, pad_str};
use enginebay_scene::Units;
use enginebay_text::{printable, shortened};
use enginebay_world::{Blow, Data, Event, World};
use serde::Serialize;

use super::markup::axis_number;
use super::terminal;

/// Characters: the columns of the bodies are as wide as the scene's longest name, within these limits.
const NAME_WIDTHS: [usize; 2] = [8, 40];

pub struct EventLog {
    out: BufWriter<Box<dyn Write>>,
    form: Form,
    units: Units,
    /// After an error nothing more is written, and the run goes on for the sake of its files and its exit status.
    written: io::Result<()>,
    pub is_on_terminal: bool,
}

enum Form {
    Table { step_width: usize, name_width: usize },
    Json { is_empty: bool },
}

#[derive(Serialize)]
struct EventReport<'e> {
    step: u64,
    kind: &'static str,
    a: u64,
    b: u64,
    name_a: Option<&'e str>,
    name_b: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_a: Option<&'e Data>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_b: Option<&'e Data>,
    #[serde(flatten)]
    blow: Option<BlowReport>,
}

/// In the scene's units.
#[derive(Serialize)]
struct BlowReport {
    position: [f32; 2],
    normal: [f32; 2],
    speed: f32,
    impulse: f32,
}

impl BlowReport {
    fn new(Blow { position, normal, speed, impulse }: Blow, units: Units) -> BlowReport {
        let (position, speed) = (units.vector_from_si(position), units.length_from_si(speed));
        BlowReport { position, normal: [normal.x, normal.y], speed, impulse }
    }
}

impl EventLog {
    /// For a run of that many steps from this world.
    pub fn begin(world: &World, units: Units, steps: u64, as_json: bool) -> EventLog {
        let mut out = terminal::stream();
        let (form, written) = if as_json {
            (Form::Json { is_empty: true }, terminal::begin_json_list(&mut out, "events"))
        } else {
            let longest = world.all_bodies().filter_map(|body| body.name()).map(measure_text_width).max();
            let name_width = longest.unwrap_or(0).clamp(NAME_WIDTHS[0], NAME_WIDTHS[1]);
            let step_width = steps.to_string().len().max("STEP".len());
            (
                Form::Table { step_width, name_width },
                row(&mut out, [step_width, name_width], ["STEP", "EVENT", "A", "B", "SPEED", "IMPULSE"]),
            )
        };
        EventLog { out, form, units, written, is_on_terminal: io::stdout().is_terminal() }
    }

    /// Call it after every tick.
    pub fn record(&mut self, world: &World) {
        if self.written.is_ok() {
            self.written = world.events().iter().try_for_each(|event| self.write(world.ticks(), event));
        }
        if self.written.is_ok() && self.is_on_terminal {
            self.written = self.out.flush();
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.written?;
        if let Form::Table { .. } = self.form {
            writeln!(self.out)?;
        }
        self.out.flush()
    }

    fn write(
        &mut self,
        step: u64,
        Event { kind, a, b, names, data, shape_data, blow, .. }: &Event,
    ) -> io::Result<()> {
        let (kind, a, b, [name_a, name_b]) = (kind.name(), a.0, b.0, names.each_ref().map(Option::as_deref));
        let blow = blow.map(|blow| BlowReport::new(blow, self.units));
        match &mut self.form {
            Form::Json { is_empty } => {
                write!(self.out, "{}\n    ", if std::mem::take(is_empty) { "" } else { "," })?;
                let [data_a, data_b] = [0, 1].map(|side| shape_data[side].as_ref().or(data[side].as_ref()));
                Ok(serde_json::to_writer(
                    &mut self.out,
                    &EventReport { step, kind, a, b, name_a, name_b, data_a, data_b, blow },
                )?)
            }
            &mut Form::Table { step_width, name_width } => {
                let [a, b] =
                    [(a, name_a, &shape_data[0]), (b, name_b, &shape_data[1])].map(|(id, name, data)| {
                        let data =
                            data.as_ref().map_or(String::new(), |it| format!(" {}", shortened(it.json())));
                        name.map_or_else(|| id.to_string(), printable) + &data
                    });
                let figures = blow.map(|it| [it.speed, it.impulse].map(|it| axis_number(it.into())));
                let [speed, impulse] = figures.unwrap_or_default();
                row(
                    &mut self.out,
                    [step_width, name_width],
                    [&step.to_string(), kind, &a, &b, &speed, &impulse],
                )
            }
        }
    }
}

fn row(
    out: &mut impl Write,
    [step_width, name_width]: [usize; 2],
    [step, kind, a, b, speed, impulse]: [&str; 6],
) -> io::Result<()> {
    let padded = |name| pad_str(name, name_width, Alignment::Left, None);
    write!(out, "{step:>step_width$}  {kind:<13}  {}  ", padded(a))?;
    if speed.is_empty() {
        writeln!(out, "{b}")
    } else {
        writeln!(out, "{}  {speed:>11}  {impulse:>11}", padded(b))
    }
}
