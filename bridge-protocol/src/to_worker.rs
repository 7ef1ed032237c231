use std::sync::Arc;

use serde::de::{self, Error as _, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_tuple::{Deserialize_tuple, Serialize_tuple};

use crate::ids::{Handle, RequestId, Signature};
use crate::value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToWorker<A = Value> {
    Run(Run<A>),
    Show {
        id: RequestId,
        handle: Handle,
        /// A list or map is wanted as its items, even if a fixture added a converter for it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        items: bool,
    },
    Describe {
        id: RequestId,
        place: Place,
    },
    Survey {
        id: RequestId,
    },
    Seek {
        id: RequestId,
        method: Seek,
    },
    Answer(Value),
    Refusal(String),
}

/// `A` is a `Value`, or whatever a sender has that serializes as one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run<A = Value> {
    pub release: Vec<Handle>,
    pub lookups: Vec<Lookup>,
    pub steps: Vec<Step<A>>,
    /// Always false. Workers that offer the feature `bell`, which is no longer used, read it.
    pub ring: bool,
    /// Whether the next message is likely to come so soon that the worker should poll for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub linger: bool,
    /// Under a time limit: the seconds that a step may take without ending the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quick: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step<A = Value> {
    pub id: RequestId,
    pub lookup: usize,
    pub arguments: Vec<A>,
    pub simple: bool,
    pub keep: Option<Handle>,
}

impl<A: Serialize> Serialize for Step<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.id, self.lookup, &self.arguments, self.simple, self.keep).serialize(serializer)
    }
}

impl<'de, A: Deserialize<'de>> Deserialize<'de> for Step<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (id, lookup, arguments, simple, keep) = Deserialize::deserialize(deserializer)?;
        Ok(Step { id, lookup, arguments, simple, keep })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize_tuple, Deserialize_tuple)]
pub struct Lookup {
    pub places: Vec<Place>,
    pub names: Arc<[String]>,
    /// What the arguments were converted for; none makes the worker ask for them.
    pub signature: Option<Signature>,
    pub purpose: Purpose,
    /// Whether finding nothing ends the run.
    pub required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Make,
    Value,
    Query,
    Table,
    Setter,
    Optional,
}

/// A lookup in one place of a class that has no instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seek {
    pub classes: Arc<[ClassName]>,
    pub kind: PlaceKind,
    pub names: Arc<[String]>,
    /// Of arguments.
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize_tuple, Deserialize_tuple)]
pub struct ClassName {
    /// Empty for a bare name.
    pub import: String,
    pub name: String,
}

/// Somewhere to look for a method. It travels as `[kind, target]`, which costs a worker least.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    New(Arc<[ClassName]>),
    Static(Arc<[ClassName]>),
    Object(Handle),
    Sut(Handle),
    ObjectFallback(Handle),
    SutFallback(Handle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlaceKind {
    New,
    Static,
    Object,
    Sut,
    ObjectFallback,
    SutFallback,
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Place::New(classes) => (PlaceKind::New, classes).serialize(serializer),
            Place::Static(classes) => (PlaceKind::Static, classes).serialize(serializer),
            Place::Object(handle) => (PlaceKind::Object, handle).serialize(serializer),
            Place::Sut(handle) => (PlaceKind::Sut, handle).serialize(serializer),
            Place::ObjectFallback(handle) => {
                (PlaceKind::ObjectFallback, handle).serialize(serializer)
            }
            Place::SutFallback(handle) => (PlaceKind::SutFallback, handle).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(2, PlaceVisitor)
    }
}

struct PlaceVisitor;

impl<'de> de::Visitor<'de> for PlaceVisitor {
    type Value = Place;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a kind of place and its target")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Place, A::Error> {
        let place = match pair.next_element()? {
            Some(PlaceKind::New) => pair.next_element()?.map(Place::New),
            Some(PlaceKind::Static) => pair.next_element()?.map(Place::Static),
            Some(PlaceKind::Object) => pair.next_element()?.map(Place::Object),
            Some(PlaceKind::Sut) => pair.next_element()?.map(Place::Sut),
            Some(PlaceKind::ObjectFallback) => pair.next_element()?.map(Place::ObjectFallback),
            Some(PlaceKind::SutFallback) => pair.next_element()?.map(Place::SutFallback),
            None => None,
        };
        place.ok_or_else(|| A::Error::custom("a place needs a kind and a target"))
    }
}
