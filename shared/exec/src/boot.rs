//! Starts a recipe's server, waits for its first answer, and tears it down.

use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use sage_project::{Phase, Recipe};

use crate::process::Pace;
use crate::run::Runner;
use crate::{Ending, Readiness, capture};

/// How long a server may answer 500. Those that say they are not ready yet get all the time there is.
const ERROR_GRACE: Duration = Duration::from_secs(2);
const WARMING_UP: [u16; 3] = [502, 503, 504];

const STOP_TIMEOUT: Duration = Duration::from_secs(60);

/// Tells whether the server became ready.
pub fn boot(runner: &mut Runner, recipe: &Recipe) -> bool {
    let Some((line, port)) = recipe.start.as_ref().zip(recipe.port) else {
        return true;
    };
    let mut step = runner.begin(recipe, Phase::Start, line);
    let mut readiness = Readiness {
        url: format!("http://127.0.0.1:{port}{}", recipe.readiness_path),
        status: None,
    };
    if is_listening(port) {
        // Whatever answered there, it would not be our server.
        step.ending = Ending::PortTaken(port);
    } else {
        let mut command = runner.command(recipe, line);
        command
            .env("PORT", port.to_string())
            .env("HOST", "127.0.0.1");
        let limit = runner.options.ready_timeout;
        let pace = Pace::start();
        let mut first_error = None;
        let answers = poll(readiness.url.clone(), limit);
        runner.watch(&mut step, command, |exit_code| {
            if let Some(code) = exit_code {
                return Some(Ending::ServerExited(code));
            }
            readiness.status = answers.try_recv().ok().flatten().or(readiness.status);
            let is_late = pace.elapsed() > limit;
            match readiness.status {
                Some(..500) => Some(Ending::Passed),
                Some(status) => {
                    let lasts = !WARMING_UP.contains(&status)
                        && first_error.get_or_insert_with(Instant::now).elapsed() > ERROR_GRACE;
                    (lasts || is_late).then_some(Ending::ServerError(status))
                }
                None => is_late.then_some(Ending::NotReady(limit)),
            }
        });
        if let Some(stop) = &recipe.stop {
            let stopped = capture(runner.command(recipe, stop), None, STOP_TIMEOUT);
            if !stopped.is_ok_and(|stopped| stopped.status == Some(0))
                && step.ending == Ending::Passed
            {
                step.ending = Ending::NotStopped(stop.clone());
            }
        }
    }
    step.readiness = Some(readiness);
    runner.finish(step)
}

fn is_listening(port: u16) -> bool {
    TcpStream::connect_timeout(
        &SocketAddr::from((Ipv4Addr::LOCALHOST, port)),
        Duration::from_secs(1),
    )
    .is_ok()
}

/// Asks `url` again and again until the receiver is dropped, and sends on each answer's status.
///
/// It has a thread of its own, since a development server may take long over its first page.
fn poll(url: String, limit: Duration) -> Receiver<Option<u16>> {
    let (sender, answers) = mpsc::sync_channel(0);
    let ask = move || {
        // A redirect is an answer, and may lead off the machine.
        let request = minreq::get(&url).with_follow_redirects(false);
        let request = request
            .with_header("Accept", "*/*")
            .with_timeout(limit.as_secs() + 1);
        request.send_lazy().ok().map(|answer| answer.status_code)
    };
    thread::spawn(move || while sender.send(ask()).is_ok() {});
    answers
}
