//! `meshlens serve`: the program's side of the Python package.
//!
//! Requests come on standard input and answers go to standard output, a line of JSON each. Arrays pass
//! through a file in memory that only the two processes hold. Three threads share the work: one reads
//! the requests, and so notices a cancellation or the end at any time; the session answers them; and the
//! main thread holds the document, in the window or without one.

mod arrays;
mod given;
mod headless;
mod pictures;
mod protocol;
mod session;
mod transfer;

use std::io::{BufRead, Write};
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use protocol::{Envelope, Request};
use session::{Session, Shared};
use transfer::Transfer;

use crate::Result;
use crate::app::{Remote, Startup};
use crate::document::Document;

/// A window that no compositor gives a frame cannot close itself. Its edits are in the recovery file.
const LONGEST_END: Duration = Duration::from_secs(60);

/// Returns once the program has closed standard input, which it does however it ends. A `window`
/// is shown as by [`crate::app::run`].
pub fn serve(
    memory: &Path,
    window: Option<impl FnOnce(Startup) -> Result<()>>,
    startup: Startup,
) -> Result<()> {
    let (remote, backend, safeguards) =
        (Remote::for_this_thread(), startup.backend, startup.safeguards.clone());
    let shared = Arc::new(Shared::new(remote.clone(), window.is_some()));
    let mut session =
        Session::new(shared.clone(), Transfer::open(memory)?, backend, safeguards.clone());
    let (sender, requests) = mpsc::channel();
    let listening = shared.clone();
    std::thread::spawn(move || listen(&listening, sender));
    let answering = std::thread::spawn(move || {
        requests
            .iter()
            .try_for_each(|request| writeln!(std::io::stdout(), "{}", session.answer(request)))
    });
    if let Some(window) = window {
        let startup = Startup { remote: Some(remote.clone()), ..startup };
        if let Err(error) = window(startup) {
            shared.messages().warnings.push(format!("going on without a window: {error}"));
        }
        shared.has_window.store(false, SeqCst);
    }
    let new = || (Document::new(backend, safeguards, remote.tasks()), Default::default());
    headless::run(&remote, remote.detach().unwrap_or_else(new));
    // It may have a temporary file to remove.
    _ = answering.join();
    Ok(())
}

fn listen(shared: &Shared, requests: mpsc::Sender<Envelope>) {
    let mut is_closed = false;
    for envelope in
        std::io::stdin().lock().lines().map_while(Result::ok).map(|line| Envelope::parse(&line))
    {
        match envelope.request {
            Ok(Request::Close) => is_closed = true,
            Ok(Request::Cancel) => {
                shared.cancel();
                _ = requests.send(envelope);
            }
            _ => _ = requests.send(envelope),
        }
    }
    if !is_closed {
        _ = writeln!(std::io::stderr(), "meshlens is closing, as the Python program has died");
    }
    drop(requests);
    shared.cancel();
    shared.remote.end();
    std::thread::sleep(LONGEST_END);
    std::process::exit(1);
}
