//! The rules about a call's arguments.

use bridge_protocol::Value;

use super::trial::{Checked, Trial, call, call_with, require_text};

pub fn arity(trial: &mut Trial) -> Checked {
    require_text(&trial.optional_result(call("pair", &["a", "b"]))?, "ab")?;
    for arguments in [&["a"][..], &["a", "b", "c"]] {
        let [id] = trial.run([call("pair", arguments)])?;
        trial.missing(id)?;
    }
    Ok(())
}

pub fn maps(trial: &mut Trial) -> Checked {
    let map =
        |drink: Value| Value::Map(vec![("food".into(), "cake".into()), ("drink".into(), drink)]);
    let entry = |map| call_with("entry", vec![map, "drink".into()]);
    require_text(&trial.optional_result(entry(map("tea".into())))?, "tea")?;
    // What a map holds needs decoding too.
    let [kept, inner] =
        trial.run([call("mirror", &["milk"]).kept_as(2), entry(map(Value::Ref(2)))])?;
    trial.returned(kept)?;
    trial.shows(inner, "milk")
}

pub fn big_integers(trial: &mut Trial) -> Checked {
    let number = Value::BigInteger("-123456789012345678901234567890".into());
    let doubled = trial.optional_result(call_with("twice", vec![number]))?;
    require_text(&doubled, "-246913578024691357802469135780")
}
