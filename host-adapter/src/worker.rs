use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use crate::Context;

type Job<T> = Box<dyn FnOnce() -> T + Send>;

/// A thread for what may wait, such as the disk, so that hooks need not.
///
/// Jobs run one at a time, in order. After each, [`Plugin::wake`](crate::Plugin::wake) is called, which should
/// collect the [`finished`](Self::finished) ones. The thread starts with the first job, and dropping the worker
/// waits for the last.
pub struct Worker<T> {
    running: Option<Running<T>>,
    backlog: usize,
}

struct Running<T> {
    jobs: Sender<Job<T>>,
    results: Receiver<thread::Result<T>>,
    thread: JoinHandle<()>,
}

impl<T: Send + 'static> Worker<T> {
    /// Adds a job.
    pub fn run(&mut self, cx: &Context, job: impl FnOnce() -> T + Send + 'static) {
        let running = self.running.get_or_insert_with(|| {
            let ((jobs, to_do), (done, results), waker) = (channel::<Job<T>>(), channel(), cx.waker());
            let thread = thread::spawn(move || {
                for job in to_do {
                    done.send(catch_unwind(AssertUnwindSafe(job))).ok();
                    waker.wake();
                }
            });
            Running { jobs, results, thread }
        });
        self.backlog += usize::from(running.jobs.send(Box::new(job)).is_ok());
    }

    /// The result of the next job that has finished.
    ///
    /// # Panics
    /// If that job did, so that the runtime handles it like any panic of the plugin.
    pub fn finished(&mut self) -> Option<T> {
        let result = self.running.as_ref()?.results.try_recv().ok()?;
        self.backlog -= 1;
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// The number of jobs whose results have not been collected.
    pub fn backlog(&self) -> usize {
        self.backlog
    }
}

impl<T> Default for Worker<T> {
    fn default() -> Self {
        Self { running: None, backlog: 0 }
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        if let Some(Running { jobs, thread, .. }) = self.running.take() {
            drop(jobs);
            thread.join().ok();
        }
    }
}
