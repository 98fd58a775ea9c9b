//! An engine's failure, and what came of it.

use std::fmt;
use std::sync::Arc;

use enginebay_api::{Failure, Reason};

use crate::Identity;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    pub engine: Arc<Identity>,
    /// The step that failed, counting from 1; for a failure between steps, the last one completed.
    pub step: u64,
    pub failure: Failure,
    /// Whether the host had given up on the engine, which is then not at fault.
    pub was_cancelled: bool,
    /// The engine that the world went on with.
    pub successor: Option<Arc<Identity>>,
    /// Whether that is the fallback, which was started because of this.
    pub fell_back: bool,
}

impl Incident {
    /// With no successor.
    pub fn new(engine: Arc<Identity>, step: u64, failure: Failure) -> Incident {
        Incident { engine, step, failure, was_cancelled: false, successor: None, fell_back: false }
    }
}

impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Incident { engine, step, failure, .. } = self;
        match (step, failure.reason) {
            (_, Reason::Unsupported) if failure.message.starts_with(&engine.label) => write!(f, "{failure}"),
            (0, _) => write!(f, "{engine} could not start: {failure}"),
            _ => write!(f, "{engine} failed at step {step}: {failure}"),
        }
    }
}

impl std::error::Error for Incident {}
