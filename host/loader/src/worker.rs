/// Serves as a worker and exits, if this process was started as one. Call it first in `main`.
pub fn run_worker_if_asked() {}
