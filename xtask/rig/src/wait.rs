use std::time::{Duration, Instant};

/// How long any wait lasts before it fails the test. Generous, because CI machines are busy.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `probe` gives a value. Panics after [`PATIENCE`], naming `what` was awaited.
#[track_caller]
pub fn wait_for<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    match poll(probe) {
        Some(value) => value,
        None => panic!("timed out waiting for {what}"),
    }
}

/// Polls until `ready` holds. Panics after [`PATIENCE`], naming `what` was awaited.
#[track_caller]
pub fn wait_until(what: &str, mut ready: impl FnMut() -> bool) {
    wait_for(what, || ready().then_some(()));
}

pub(crate) fn poll<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        if let Some(value) = probe() {
            return Some(value);
        }
        let waited = started.elapsed();
        if waited > PATIENCE {
            return None;
        }
        std::thread::sleep((waited / 4).clamp(Duration::from_millis(5), Duration::from_millis(150)));
    }
}
