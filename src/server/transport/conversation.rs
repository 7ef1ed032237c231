use std::fmt::Display;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::rc::Rc;
use std::sync::Arc;

use nix::poll::PollFlags;

use super::error::Error;
use super::recording::{Recorder, SessionRecorder};
use crate::process::poll::shows;
use crate::process::{Log, MAX_SPIN, Spinner, Stream};
use crate::server::session::{Session, Settings, refusal};
use crate::server::worker::{EndReason, Host};
use crate::slim::{GREETING, decode, read_frame, write_frame};

const READ_BUFFER_BYTES: usize = 16 << 10;

/// What every session of one server shares.
pub struct Service {
    pub session: Settings,
    pub max_frame_bytes: usize,
    pub log: Arc<dyn Log>,
    pub recorder: Option<Recorder>,
}

impl Service {
    pub fn report(&self, problem: impl Display) {
        self.log.write(Stream::Stderr, format!("slim-bridge: {problem}\n").as_bytes());
    }
}

/// The two directions of a connection, and a way to tell mid-call that nobody is at its other end.
pub struct Client<R, W> {
    pub input: R,
    pub output: W,
    pub is_gone: Rc<dyn Fn() -> bool>,
}

/// Serves one session from greeting to end. `admit` is asked before each frame executes, and may
/// refuse it with a reason.
pub fn converse(
    service: &Service,
    mut client: Client<impl Read + AsFd, impl Write>,
    mut admit: impl FnMut() -> Result<(), String>,
) -> Result<(), Error> {
    client.output.write_all(GREETING.as_bytes())?;
    let mut input = BufReader::with_capacity(READ_BUFFER_BYTES, client.input);
    let host = Host { log: service.log.clone(), client_is_gone: client.is_gone };
    let mut session = Session::new(&service.session, host);
    let mut recorder = service.recorder.as_ref().map(SessionRecorder::new);
    let mut spinner = Spinner::default();
    let mut exchange = || loop {
        await_frame(&mut input, &mut spinner);
        let Some(frame) = read_frame(&mut input, service.max_frame_bytes)? else {
            return Ok(EndReason::Abrupt);
        };
        if frame.eq_ignore_ascii_case("bye") {
            return Ok(EndReason::Bye);
        }
        let instructions = decode(&frame)?;
        let record_request = |()| {
            recorder.as_mut().map_or(Ok(()), |recorder| {
                recorder.request(&instructions).map_err(|error| error.to_string())
            })
        };
        let reply = match admit().and_then(record_request) {
            Ok(()) => {
                let reply = session.execute(&instructions).ok_or(Error::ClientGone)?;
                if let Some(Err(why)) = recorder.as_mut().map(|recorder| recorder.reply(&reply)) {
                    service.report(why);
                }
                reply
            }
            Err(reason) => refusal(&instructions, &reason),
        };
        write_frame(&mut client.output, &reply)?;
    };
    let result: Result<EndReason, Error> = exchange();
    session.end(*result.as_ref().unwrap_or(&EndReason::Abrupt));
    result.map(drop)
}

/// A read timeout applies only inside a frame: between frames a client may take any time.
fn await_frame(input: &mut BufReader<impl Read + AsFd>, spinner: &mut Spinner) {
    if input.buffer().is_empty() {
        spinner.spin(MAX_SPIN, || shows(input.get_ref(), PollFlags::POLLIN));
    }
    let temporary = [ErrorKind::WouldBlock, ErrorKind::Interrupted];
    while input.fill_buf().is_err_and(|error| temporary.contains(&error.kind())) {}
}
