//! Does in this process what a wiki's command would do in another, short of any call.

use std::env;
use std::error::Error;
use std::path::{self, Path};
use std::process::Command;

use super::unused::Stock;
use crate::runner::check::{Fault, Fixtures, Servers, Unused, Verdict};
use crate::server::languages::{ADAPTERS, Adapter};
use crate::server::rehearsal::{self, Rehearser};
use crate::server::session::{Session, Settings};
use crate::server::transport::Config;
use crate::server::worker::EndReason;
use crate::slim::{Tag, decode};
use crate::tools::inspect::quiet_host;

const PROGRAM: &str = "slim-bridge";

pub struct OwnServers {
    /// Reads the arguments of a server.
    read_command: fn(&[String]) -> Result<Config, String>,
    /// Kept only if what is unused is wanted.
    stock: Option<Stock>,
}

impl OwnServers {
    pub fn new(read_command: fn(&[String]) -> Result<Config, String>, lists_unused: bool) -> Self {
        OwnServers { read_command, stock: lists_unused.then(Stock::default) }
    }

    fn settings(&self, command: &Command) -> Result<Settings, Box<dyn Error>> {
        let words = Vec::from_iter(command.get_args().map(|it| it.to_string_lossy().into_owned()));
        let mut config = (self.read_command)(&words)?;
        let variables = command.get_envs().filter_map(|(name, it)| Some((name.into(), it?.into())));
        config.languages.environment.extend(variables);
        (config.restart_workers, config.verbose) = (false, false);
        let mut settings = config.session_settings()?;
        for path in settings.languages.iter_mut().flat_map(|launch| &mut launch.paths) {
            *path = path::absolute(&path).unwrap_or_default();
        }
        Ok(settings)
    }
}

impl Servers for OwnServers {
    fn with_fixtures(
        &mut self,
        command: &Command,
        work: &mut dyn FnMut(&mut dyn Fixtures) -> Result<(), String>,
    ) -> Result<bool, String> {
        if Path::new(command.get_program()).file_name().is_none_or(|name| name != PROGRAM) {
            return Ok(false);
        }
        let settings =
            in_folder_of(command, || self.settings(command))?.map_err(|it| it.to_string())?;
        let mut session = Session::new(&settings, quiet_host());
        in_folder_of(command, || session.start_workers())?;
        let adapter = |name: &str| ADAPTERS.into_iter().find(|adapter| adapter.name == name);
        let adapters = settings.languages.iter().map(|launch| adapter(&launch.name)).collect();
        let mut fixtures =
            OwnFixtures { rehearser: Rehearser::new(&settings, &mut session), adapters };
        let result = work(&mut fixtures).and_then(|()| {
            let Some(stock) = &mut self.stock else { return Ok(()) };
            let (reach, found) = fixtures.rehearser.take_stock()?;
            stock.add(reach, found, &fixtures.adapters);
            Ok(())
        });
        session.end(EndReason::Bye);
        result.map(|()| true)
    }

    fn unused(&self) -> Vec<Unused> {
        self.stock.as_ref().map(Stock::unused).unwrap_or_default()
    }
}

/// We come back, since pages are read from where the user is.
fn in_folder_of<T>(command: &Command, work: impl FnOnce() -> T) -> Result<T, String> {
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    let visit = || {
        let here = env::current_dir()?;
        env::set_current_dir(folder)?;
        let result = work();
        env::set_current_dir(here).map(|()| result)
    };
    visit().map_err(|error| format!("cannot work in {}: {error}", folder.display()))
}

struct OwnFixtures<'r, 's> {
    rehearser: Rehearser<'r, 's>,
    /// For each language, unless it is a `--worker`.
    adapters: Vec<Option<&'static Adapter>>,
}

impl Fixtures for OwnFixtures<'_, '_> {
    fn check(
        &mut self,
        frame: &str,
        is_optional: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Verdict>, String> {
        let instructions = decode(frame).map_err(|error| error.to_string())?;
        let verdicts = self.rehearser.rehearse(&instructions, is_optional)?;
        let in_runners_terms = |verdict| match verdict {
            rehearsal::Verdict::Idle => Verdict::Idle,
            rehearsal::Verdict::Sound => Verdict::Sound,
            rehearsal::Verdict::Unchecked(why) => Verdict::Unchecked(why),
            rehearsal::Verdict::Faulty(all) => {
                Verdict::Faulty(all.into_iter().map(|it| self.fault(it)).collect())
            }
        };
        Ok(verdicts.into_iter().map(in_runners_terms).collect())
    }
}

impl OwnFixtures<'_, '_> {
    fn fault(&self, rehearsal::Fault { exception, argument, stub }: rehearsal::Fault) -> Fault {
        let summary = exception.summary();
        let message = match Tag::split_off(&summary) {
            Some((Tag::NoInstance, _)) => {
                "No fixture has been started. Name one in the table's first row."
            }
            Some((_, detail)) => detail,
            None => &summary,
        };
        let stub =
            stub.and_then(|(language, it)| Some(((*self.adapters.get(language)?)?.stub)(&it)));
        Fault { message: message.into(), trace: exception.trace().into(), argument, stub }
    }
}
