//! Starts a recipe's server, waits for its first answer, and tears it down.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use sage_project::{Phase, Recipe};

use crate::probe::{self, Response};
use crate::process::Pace;
use crate::run::Executor;
use crate::{Readiness, StepEnd, capture};

/// How long a server may answer 500. Those that say they are not ready yet get all the time there is.
const ERROR_GRACE: Duration = Duration::from_secs(2);
const WARMING_UP: [u16; 3] = [502, 503, 504];

const STOP_TIMEOUT: Duration = Duration::from_secs(60);

/// Tells whether the server became ready.
pub fn boot(runner: &mut Executor, recipe: &Recipe) -> bool {
    let Some((line, port)) = recipe.start.as_ref().zip(recipe.port) else {
        return true;
    };
    if runner.skips(recipe, Phase::Start, line) {
        return true;
    }
    let mut step = runner.begin(recipe, Phase::Start, line);
    let mut readiness = Readiness {
        url: format!("http://127.0.0.1:{port}{}", recipe.readiness_path),
        status: None,
    };
    if probe::connect(port).is_some() {
        // Whatever answered there, it would not be our server.
        step.ending = StepEnd::PortTaken(port);
    } else {
        let mut command = runner.command(recipe, line);
        command
            .env("PORT", port.to_string())
            .env("HOST", "127.0.0.1");
        let limit = runner.options.ready_timeout;
        let pace = Pace::start();
        let mut first_error = None;
        let answers = poll(port, recipe.readiness_path.clone(), limit);
        runner.watch(&mut step, command, |exit_code| {
            if let Some(code) = exit_code {
                return Some(StepEnd::ServerExited(code));
            }
            if let Ok(Some(Response { from, status })) = answers.try_recv() {
                readiness.url = format!("http://{from}{}", recipe.readiness_path);
                readiness.status = Some(status);
            }
            let is_late = pace.elapsed() > limit;
            match readiness.status {
                Some(..500) => Some(StepEnd::Passed),
                Some(status) => {
                    let lasts = !WARMING_UP.contains(&status)
                        && first_error.get_or_insert_with(Instant::now).elapsed() > ERROR_GRACE;
                    (lasts || is_late).then_some(StepEnd::ServerError(status))
                }
                None => is_late.then_some(StepEnd::NotReady(limit)),
            }
        });
        if let Some(stop) = &recipe.stop {
            let stopped = capture(runner.command(recipe, stop), None, STOP_TIMEOUT);
            if !stopped.is_ok_and(|stopped| stopped.status == Some(0))
                && step.ending == StepEnd::Passed
            {
                step.ending = StepEnd::NotStopped(stop.clone());
            }
        }
    }
    step.readiness = Some(readiness);
    runner.finish(step)
}

/// Asks again and again until the receiver is dropped, and sends on each answer.
///
/// It has a thread of its own, since a development server may take long over its first page.
fn poll(port: u16, path: String, limit: Duration) -> Receiver<Option<Response>> {
    let (sender, answers) = mpsc::sync_channel(0);
    thread::spawn(move || while sender.send(probe::get(port, &path, limit)).is_ok() {});
    answers
}
