//! Values into and out of JavaScript.

use std::cell::Cell;

use bridge_protocol::{MAX_DEPTH, Value};
use rquickjs::function::IntoArgs;
use rquickjs::{Coerced, Ctx, Exception, FromJs, Function, IntoJs, Object, Result};

use super::failure::MEMORY_LIMIT;
use crate::server::value::{display, number};

pub(super) type JsValue<'js> = rquickjs::Value<'js>;

/// The engine's own words for the same trouble.
pub(super) const TOO_LARGE: &str = "out of memory";
pub(super) const TOO_DEEP: &str = "too deep";

/// Past this a double skips integers, so they travel as BigInt.
const MAX_EXACT: i64 = (1 << 53) - 1;

pub(super) struct Exchange<'js> {
    prelude: Object<'js>,
    /// JavaScript shares the parts of a value, so a small one may be huge when it is copied out.
    bytes_left: Cell<usize>,
}

impl<'js> Exchange<'js> {
    pub fn new(prelude: Object<'js>) -> Self {
        Exchange { prelude, bytes_left: Cell::new(MEMORY_LIMIT) }
    }

    pub fn ctx(&self) -> &Ctx<'js> {
        self.prelude.ctx()
    }

    pub fn import(&self, value: &Value) -> Result<JsValue<'js>> {
        let ctx = self.ctx();
        match value {
            Value::Null | Value::Void => Ok(JsValue::new_null(ctx.clone())),
            Value::Bool(truth) => truth.into_js(ctx),
            Value::Int(number) if (-MAX_EXACT..=MAX_EXACT).contains(number) => number.into_js(ctx),
            Value::Int(_) | Value::BigInteger(_) => self.call("integer", (&*display::text(value),)),
            Value::Float(number) => Ok(JsValue::new_float(ctx.clone(), *number)),
            Value::Decimal(digits) => {
                Ok(JsValue::new_float(ctx.clone(), digits.parse().unwrap_or(f64::NAN)))
            }
            Value::Text(_) | Value::Opaque(_) | Value::Date(_) => {
                (&*display::text(value)).into_js(ctx)
            }
            Value::Array(items) | Value::List(items) => self.import_list(items),
            Value::Set(members) => self.import_list(display::sorted(members)),
            Value::Map(entries) => {
                let pairs = entries
                    .iter()
                    .map(|(key, value)| Ok(vec![self.import(key)?, self.import(value)?]));
                self.call("map", (pairs.collect::<Result<Vec<_>>>()?,))
            }
            Value::Ref(handle) => {
                self.call("object", (JsValue::new_big_int(ctx.clone(), *handle)?,))
            }
            Value::Wrapped(_, inner) => self.import(inner),
            Value::Packed(packed) => self.import(&packed.parts().take()),
        }
    }

    pub fn export(&self, value: JsValue<'js>) -> Result<Value> {
        self.export_nested(value, 0)
    }

    fn import_list<'a>(&self, items: impl IntoIterator<Item = &'a Value>) -> Result<JsValue<'js>> {
        let items = items.into_iter().map(|item| self.import(item));
        self.call("list", (items.collect::<Result<Vec<_>>>()?,))
    }

    fn export_nested(&self, value: JsValue<'js>, depth: usize) -> Result<Value> {
        self.count_bytes(size_of::<Value>())?;
        if value.is_null() || value.is_undefined() {
            Ok(Value::Null)
        } else if let Some(truth) = value.as_bool() {
            Ok(Value::Bool(truth))
        } else if let Some(number) = value.as_number() {
            let is_whole = number.fract() == 0.0 && number.abs() <= MAX_EXACT as f64;
            Ok(if is_whole { Value::Int(number as i64) } else { Value::Float(number) })
        } else if let Some(text) = value.as_string() {
            let text = text.to_string_lossy()?;
            self.count_bytes(text.len()).map(|()| text.into())
        } else if value.is_big_int() {
            let Coerced::<String>(digits) = value.get()?;
            self.count_bytes(digits.len())?;
            number::integer(&digits).map_err(|why| Exception::throw_message(self.ctx(), &why))
        } else if depth < MAX_DEPTH {
            self.export_object(value, depth + 1)
        } else {
            Err(Exception::throw_internal(self.ctx(), TOO_DEEP))
        }
    }

    fn export_object(&self, object: JsValue<'js>, depth: usize) -> Result<Value> {
        let description: Object = self.call("describe", (object,))?;
        let content: JsValue = description.get("content")?;
        let items = || -> Result<Vec<Value>> {
            let items: Object = content.get()?;
            let length: u32 = items.get("length")?;
            (0..length).map(|index| self.export_nested(items.get(index)?, depth)).collect()
        };
        match description.get::<_, String>("kind")?.as_str() {
            "object" => Ok(Value::Ref(content.get::<Coerced<i64>>()?.0)),
            "list" => items().map(Value::Array),
            "map" => {
                let mut parts = items()?.into_iter();
                Ok(Value::Map(std::iter::from_fn(|| parts.next().zip(parts.next())).collect()))
            }
            _ => self.export_nested(content, depth),
        }
    }

    fn count_bytes(&self, bytes: usize) -> Result<()> {
        let left = self.bytes_left.get().checked_sub(bytes);
        self.bytes_left.set(left.ok_or_else(|| Exception::throw_internal(self.ctx(), TOO_LARGE))?);
        Ok(())
    }

    fn call<T: FromJs<'js>>(&self, helper: &str, arguments: impl IntoArgs<'js>) -> Result<T> {
        self.prelude.get::<_, Function>(helper)?.call(arguments)
    }
}
