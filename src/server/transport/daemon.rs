//! Serves many connections at once, each on a thread with workers of its own.

use std::collections::VecDeque;
use std::io;
use std::net::{Shutdown, TcpStream};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use nix::sys::resource::{Resource, getrlimit, setrlimit};

use super::connection::Connection;
use super::conversation::Service;
use super::listener::Listener;
use super::tcp::serve_connection;

/// How long a client may pause inside a frame.
const STALL_LIMIT: Duration = Duration::from_secs(10);

/// Connections that have not yet sent a whole frame. Past this, the oldest is closed.
const MAX_WAITING: usize = 256;

/// A session takes about ten for each language.
const WANTED_DESCRIPTORS: u64 = 8192;

/// As much as the main thread has, for deeply nested values and callbacks.
const STACK_BYTES: usize = 8 << 20;

pub fn serve_forever(service: &Service, mut listener: Listener, max_sessions: usize) -> ! {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, WANTED_DESCRIPTORS.clamp(soft, hard), hard);
    }
    let admissions = Admissions { max_sessions, occupancy: Mutex::default() };
    thread::scope(|scope| {
        loop {
            let connection = listener.next_client();
            let peer = connection.peer;
            let started = admissions.enter(connection.stream.clone()).and_then(|admission| {
                let thread = thread::Builder::new().name("session".into()).stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, move || serve_session(service, connection, admission))
            });
            if let Err(error) = started {
                service.report(format_args!("could not start a session with {peer}: {error}"));
            }
        }
    })
}

fn serve_session(service: &Service, connection: Connection, mut admission: Admission) {
    let connection = Rc::new(connection);
    let result = serve_connection(service, &connection, || admission.admit());
    // The place is free by the time that the client sees the connection close.
    drop(admission);
    if let Err(error) = result {
        service.report(format_args!("closed the session with {}: {error}", connection.peer));
    }
}

/// Counts a connection as a session only from its first whole frame, so that connections that
/// stall or stay silent take no place from others.
struct Admissions {
    max_sessions: usize,
    occupancy: Mutex<Occupancy>,
}

#[derive(Default)]
struct Occupancy {
    sessions: usize,
    waiting: VecDeque<Arc<TcpStream>>,
}

impl Admissions {
    fn occupancy(&self) -> MutexGuard<'_, Occupancy> {
        self.occupancy.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn enter(&self, stream: Arc<TcpStream>) -> io::Result<Admission<'_>> {
        stream.set_read_timeout(Some(STALL_LIMIT))?;
        let waiting = &mut self.occupancy().waiting;
        waiting.push_back(stream.clone());
        if waiting.len() > MAX_WAITING
            && let Some(oldest) = waiting.pop_front()
        {
            let _ = oldest.shutdown(Shutdown::Both);
        }
        Ok(Admission { admissions: self, stream, admitted: None })
    }
}

/// A connection's place among those that wait, or among the sessions.
struct Admission<'d> {
    admissions: &'d Admissions,
    stream: Arc<TcpStream>,
    /// Decided once: a session whose first table was refused must not go on without it.
    admitted: Option<bool>,
}

impl Admission<'_> {
    fn admit(&mut self) -> Result<(), String> {
        let admitted = *self.admitted.get_or_insert_with(|| {
            let mut occupancy = self.admissions.occupancy();
            let has_room = occupancy.sessions < self.admissions.max_sessions;
            if has_room {
                occupancy.sessions += 1;
                occupancy.waiting.retain(|other| !Arc::ptr_eq(other, &self.stream));
            }
            has_room
        });
        if admitted {
            return Ok(());
        }
        Err(format!(
            "This slim-bridge is already serving its limit of {} sessions. Try again later, or start it with a higher --max-sessions.",
            self.admissions.max_sessions
        ))
    }
}

impl Drop for Admission<'_> {
    fn drop(&mut self) {
        let mut occupancy = self.admissions.occupancy();
        occupancy.sessions -= usize::from(self.admitted == Some(true));
        occupancy.waiting.retain(|other| !Arc::ptr_eq(other, &self.stream));
    }
}
