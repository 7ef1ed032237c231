//! The rules about places that a language may have no use for.
//!
//! A worker that skips such a place says `missing`, as for a probe that lacks the method. So each
//! rule begins with an ordinary method, which shows that the probe has the rest.

use bridge_protocol::{FromWorker, Hello, Place, PlaceKind, Seek, ToWorker};

use super::trial::{Checked, PROBE, Trial, call, classes, count, unexpected};

pub fn static_methods(trial: &mut Trial) -> Checked {
    trial.optional_result(call("share", &["tea"]))?;
    let [id] = trial.run([call("shared", &[]).at(Place::Static(classes("Probe")))])?;
    trial.shows(id, "tea")
}

pub fn system_under_test(trial: &mut Trial) -> Checked {
    trial.optional_result(call("attach", &[]))?;
    let inner = || count().at(Place::Sut(PROBE));
    let [own, first, second, replaced, fresh] =
        trial.run([count(), inner(), inner(), call("attach", &[]), inner()])?;
    trial.shows(own, "1")?;
    trial.shows(first, "1")?;
    trial.shows(second, "2")?;
    trial.returned(replaced)?;
    trial.shows(fresh, "1")
}

pub fn seeks(trial: &mut Trial) -> Checked {
    trial.needs_feature(Hello::SEEK)?;

    for (name, exists) in [("mirror", true), ("no_such_method", false)] {
        let (classes, names) = (classes("Probe"), [name.to_owned()].into());
        let method = Seek { classes, kind: PlaceKind::Object, names, count: 1 };
        let id = trial.request(|id| ToWorker::Seek { id, method })?;
        match trial.reply(id)? {
            FromWorker::Sought(it) if it.class.is_some() && it.method.is_some() == exists => {}
            other => {
                return unexpected("`sought` with a class, and a method for `mirror` only", &other);
            }
        }
    }
    Ok(())
}
