use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::rc::Rc;

use nix::poll::PollFlags;

use super::recording::Take;
use super::{Error, Service, shows};
use crate::session::{Ending, Session, refusal};
use crate::wire::{GREETING, decode, read_frame, write_frame};
use crate::worker::{Host, Spinner, Stream};

const READ_BUFFER_BYTES: usize = 16 << 10;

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
    let mut take = service.recorder.as_ref().map(Take::new);
    let mut spinner = Spinner::default();
    let mut exchange = || loop {
        await_frame(&mut input, &mut spinner);
        let Some(frame) = read_frame(&mut input, service.max_frame_bytes)? else {
            return Ok(Ending::Abrupt);
        };
        if frame.eq_ignore_ascii_case("bye") {
            return Ok(Ending::Bye);
        }
        let instructions = decode(&frame)?;
        let record_request = |()| take.as_mut().map_or(Ok(()), |take| take.request(&instructions));
        let reply = match admit().and_then(record_request) {
            Ok(()) => {
                let reply = session.execute(&instructions).ok_or(Error::ClientGone)?;
                if let Some(Err(why)) = take.as_mut().map(|take| take.reply(&reply)) {
                    service.log.write(Stream::Stderr, format!("slim-bridge: {why}\n").as_bytes());
                }
                reply
            }
            Err(reason) => refusal(&instructions, &reason),
        };
        write_frame(&mut client.output, &reply)?;
    };
    let result: Result<Ending, Error> = exchange();
    session.end(*result.as_ref().unwrap_or(&Ending::Abrupt));
    result.map(drop)
}

/// A read timeout applies only inside a frame: between frames a client may take any time.
fn await_frame(input: &mut BufReader<impl Read + AsFd>, spinner: &mut Spinner) {
    if input.buffer().is_empty() {
        spinner.spin(|| shows(input.get_ref(), PollFlags::POLLIN));
    }
    let passing = [ErrorKind::WouldBlock, ErrorKind::Interrupted];
    while input.fill_buf().is_err_and(|error| passing.contains(&error.kind())) {}
}
