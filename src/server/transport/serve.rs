use std::env;
use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::DEBUG_VARIABLE;

use super::config::Config;
use super::conversation::Service;
use super::error::Error;
use super::listener::Listener;
use super::recording::Recorder;
use super::tunnel::Tunnel;
use super::{daemon, pipe, tcp};
use crate::process::{Log, PlainOutput, Stream, signals};
use crate::slim::PIPES;

/// Serves one session or, if the server is to keep listening, never returns.
pub fn serve(config: &Config) -> Result<(), Error> {
    let on_pipes = config.port == PIPES;
    let log: Arc<dyn Log> = if on_pipes { Arc::new(Tunnel) } else { Arc::new(PlainOutput) };
    let is_debugged = !on_pipes && env::var_os(DEBUG_VARIABLE).is_some();
    let session = if is_debugged {
        signals::Interrupts::leave_to_children()?;
        config.debugging_settings()?
    } else {
        signals::end_children_on_termination()?;
        config.session_settings()?
    };
    let service = Service {
        session,
        max_frame_bytes: config.max_frame_bytes,
        log,
        recorder: config.record.clone().map(Recorder::new).transpose()?,
    };
    if on_pipes {
        return pipe::serve_pipes(&service);
    }
    let mut listener = Listener::open(config, &service)?;
    if config.keeps_listening || config.port == 0 {
        let notice = format!("slim-bridge: listening on {}\n", listener.address()?);
        service.log.write(Stream::Stdout, notice.as_bytes());
    }
    if config.keeps_listening {
        daemon::serve_forever(&service, listener, config.max_sessions);
    }
    let connection = Rc::new(listener.next_client());
    drop(listener);
    tcp::serve_connection(&service, &connection, || Ok(()))
}
