//! A thread that owns a value which cannot change threads, and runs jobs on it.
//!
//! The caller waits without the GIL, and wakes now and then to let Python handle Ctrl-C.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use lucerna::scripting::{UsageError, describe};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(lucerna, Error, PyException, "A fault of a scene, a shader or the device.");

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// What a program's main thread has on Linux. The shader compiler needs more than other threads get.
const STACK_BYTES: usize = 8 << 20;

type Job<T> = Box<dyn FnOnce(&mut T) + Send>;

/// What a job tells its caller.
enum Report<R> {
    /// How many steps are done, and how many are due.
    Progress(u32, u32),
    Finished(anyhow::Result<R>),
}

pub struct Worker<T> {
    /// `None` once it is being dropped.
    running: Option<(Sender<Job<T>>, JoinHandle<()>)>,
}

impl<T: 'static> Worker<T> {
    /// Starts a thread with the value that `make` gives there.
    pub fn start(py: Python, make: impl FnOnce() -> anyhow::Result<T> + Send + 'static) -> PyResult<Self> {
        let ((jobs, queue), (reporter, reports)) = (mpsc::channel::<Job<T>>(), mpsc::channel());
        let work = move || match make() {
            Ok(mut value) => {
                reporter.send(Report::Finished(Ok(()))).ok();
                queue.into_iter().for_each(|job| job(&mut value));
            }
            Err(error) => _ = reporter.send(Report::Finished(Err(error))),
        };
        let thread = std::thread::Builder::new().name("lucerna".into()).stack_size(STACK_BYTES).spawn(work)?;
        let worker = Self { running: Some((jobs, thread)) };
        wait(py, reports, None).map(|()| worker)
    }

    /// Runs a job, and returns its result.
    pub fn call<R: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&mut T) -> anyhow::Result<R> + Send + 'static,
    ) -> PyResult<R> {
        self.call_watched(py, None, |value, _| job(value))
    }

    /// The same for a long job. The function that it gets passes its progress to `watcher`, and says whether to go on.
    pub fn call_watched<R: Send + 'static>(
        &self,
        py: Python,
        watcher: Option<&Bound<PyAny>>,
        job: impl FnOnce(&mut T, &mut dyn FnMut(u32, u32) -> bool) -> anyhow::Result<R> + Send + 'static,
    ) -> PyResult<R> {
        let (reporter, reports) = mpsc::channel();
        let job = move |value: &mut T| {
            // Once an exception has ended the wait, nobody receives the reports.
            let result = job(value, &mut |done, due| reporter.send(Report::Progress(done, due)).is_ok());
            reporter.send(Report::Finished(result)).ok();
        };
        // If the thread has ended, the job is dropped, and the wait says so.
        self.running.as_ref().and_then(|(jobs, _)| jobs.send(Box::new(job)).ok());
        wait(py, reports, watcher)
    }
}

/// Waits for the thread, so that the device is closed before the process ends.
impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            thread.join().ok();
        }
    }
}

fn wait<R: Send>(py: Python, mut reports: Receiver<Report<R>>, watcher: Option<&Bound<PyAny>>) -> PyResult<R> {
    loop {
        let borrowed = &mut reports;
        match py.detach(move || borrowed.recv_timeout(SIGNAL_INTERVAL)) {
            Ok(Report::Finished(result)) => return result.map_err(to_exception),
            Ok(Report::Progress(done, due)) => _ = watcher.map(|watcher| watcher.call1((done, due))).transpose()?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new_err("the renderer has stopped after a panic"));
            }
        }
        py.check_signals()?;
    }
}

fn to_exception(error: anyhow::Error) -> PyErr {
    if error.is::<UsageError>() { PyValueError::new_err(describe(&error)) } else { Error::new_err(describe(&error)) }
}
