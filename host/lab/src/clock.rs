//! Between ticks and simulated seconds, for a run whose inputs may change its rate.

use crate::Document;

/// The stretches of one rate, in order.
pub struct Clock(Vec<Stretch>);

#[derive(Clone, Copy)]
struct Stretch {
    tick: u64,
    time: f64,
    hz: f64,
}

impl Clock {
    pub fn of(document: &Document) -> Clock {
        let mut clock = Clock(vec![Stretch { tick: 0, time: 0.0, hz: document.scene().world.settings().hz }]);
        for entry in
            document.recording().iter().flat_map(|recording| &recording.inputs).chain(document.script())
        {
            if let Some(hz) = entry.input.rate() {
                clock.0.push(Stretch { tick: entry.tick, time: clock.time_at(entry.tick), hz });
            }
        }
        clock
    }

    /// The ticks that that many seconds take, which need not be a whole number.
    pub fn tick_at(&self, seconds: f64) -> f64 {
        let Stretch { tick, time, hz } = self.0[self.0.partition_point(|it| it.time <= seconds).max(1) - 1];
        tick as f64 + (seconds - time) * hz
    }

    pub fn time_at(&self, ticks: u64) -> f64 {
        let Stretch { tick, time, hz } = self.0[self.0.partition_point(|it| it.tick <= ticks) - 1];
        time + (ticks - tick) as f64 / hz
    }
}
