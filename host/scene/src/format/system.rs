//! What the host runs beside the engine, as it is written.

use serde::Deserialize;

use super::NameOr;
use super::Pair;

#[derive(Deserialize)]
pub struct Chunks {
    pub size: Option<f64>,
    pub radius: Option<f64>,
    pub margin: Option<f64>,
    pub focus: Option<NameOr<Pair>>,
}
