//! An engine behind something that changes what it is sent. Every other call passes through.

use std::time::Duration;

use enginebay_api::{
    Area, Batch, BatchBuffer, Engine, Grab, Output, Result, Snapshot, Statistic, StepRequest, Supplement,
};

/// Stands between the host and an engine. A snapshot holds a clone of it.
pub trait Layer: Clone + Send + Sync + 'static {
    /// Replaces `sent` with the batch that the engine is to get, and makes the host's supplement into that batch's.
    fn restate(&mut self, batch: &Batch, supplement: &mut Supplement, sent: &mut BatchBuffer);

    /// Applies a restated batch, whose supplement has been sent, and steps.
    fn tick(
        &mut self,
        engine: &mut dyn Engine,
        sent: &mut BatchBuffer,
        request: &StepRequest,
        output: &mut Output,
    ) -> Result<Duration> {
        engine.tick(&sent.as_batch(), request, output)
    }

    /// About how much memory a clone takes.
    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}

/// An engine with a [`Layer`] in front of it.
pub struct Layered<L> {
    engine: Box<dyn Engine + Send>,
    layer: L,
    batch: BatchBuffer,
    /// Of the next batch: first the host's, and then the layer's.
    supplement: Supplement,
}

impl<L: Layer> Layered<L> {
    /// The engine's world must still be empty.
    pub fn new(engine: Box<dyn Engine + Send>, layer: L) -> Layered<L> {
        Layered { engine, layer, batch: BatchBuffer::default(), supplement: Supplement::default() }
    }

    /// Fills `batch`, and sends its supplement.
    fn prepare(&mut self, batch: &Batch) -> Result {
        self.layer.restate(batch, &mut self.supplement, &mut self.batch);
        if !self.supplement.is_empty() {
            self.engine.supplement(&self.supplement)?;
            self.supplement.clear();
        }
        Ok(())
    }
}

impl<L: Layer> Engine for Layered<L> {
    fn apply(&mut self, batch: &Batch) -> Result {
        self.prepare(batch)?;
        self.engine.apply(&self.batch.as_batch())
    }

    fn supplement(&mut self, supplement: &Supplement) -> Result {
        self.supplement.fill(&supplement.surfaces, &supplement.joints);
        Ok(())
    }

    fn step(&mut self, request: &StepRequest, output: &mut Output) -> Result {
        self.engine.step(request, output)
    }

    fn grab(&mut self, grab: Option<&Grab>) -> Result<bool> {
        self.engine.grab(grab)
    }

    fn statistics(&mut self) -> Result<Vec<Statistic>> {
        self.engine.statistics()
    }

    fn broad_phase(&mut self, view: Area) -> Result<Vec<Area>> {
        self.engine.broad_phase(view)
    }

    fn save(&mut self) -> Result<Option<Snapshot>> {
        Ok(self.engine.save()?.map(|inner| {
            let bytes = inner.bytes() + self.layer.bytes();
            Snapshot::new((inner, self.layer.clone()), bytes)
        }))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result {
        let (inner, layer): &(Snapshot, L) = snapshot.state()?;
        self.layer.clone_from(layer);
        self.engine.restore(inner)
    }

    fn tick(&mut self, batch: &Batch, request: &StepRequest, output: &mut Output) -> Result<Duration> {
        self.prepare(batch)?;
        self.layer.tick(self.engine.as_mut(), &mut self.batch, request, output)
    }
}
