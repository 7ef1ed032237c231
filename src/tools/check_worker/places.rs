//! The rules about places that a language may have no use for.
//!
//! A worker that skips such a place says `missing`, as for a probe that lacks the method. So each
//! rule begins with an ordinary method, which shows that the probe has the rest.

use bridge_protocol::Place;

use super::trial::{Checked, PROBE, Trial, call, classes, count};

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
