//! A stored table in which declared parameters lie beside keys of its own.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use candela_scene::parameter::{Domain, Value};
use serde::de::{DeserializeSeed, Error, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, forward_to_deserialize_any};

/// By key.
pub type Values = BTreeMap<&'static str, Value>;

/// A struct with a table's own keys.
pub trait OwnKeys {
    /// The keys that may lie beside them.
    fn declared() -> impl Iterator<Item = (&'static str, Domain)>;

    /// Those of earlier formats, which are read but not offered.
    fn earlier() -> impl Iterator<Item = (&'static str, Domain)> {
        std::iter::empty()
    }
}

/// It refuses any other key. Reading it with serde's `flatten` would lose the line of an error.
#[derive(Default, Serialize)]
pub struct Keyed<Own> {
    #[serde(flatten)]
    pub own: Own,
    #[serde(flatten)]
    pub values: Values,
}

impl<'de, Own: OwnKeys + Deserialize<'de>> Deserialize<'de> for Keyed<Own> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(TableVisitor(PhantomData))
    }
}

struct TableVisitor<Own>(PhantomData<Own>);

impl<'de, Own: OwnKeys + Deserialize<'de>> Visitor<'de> for TableVisitor<Own> {
    type Value = Keyed<Own>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        let declared = |(key, domain)| (key, Some(domain));
        let keys = Keys {
            offered: Own::declared().map(declared).collect(),
            earlier: Own::earlier().map(declared).collect(),
        };
        let mut values = Values::new();
        let own = Own::deserialize(Sieve { table, keys, values: &mut values })?;
        Ok(Keyed { own, values })
    }
}

/// Shows the struct only its own keys, and keeps the others' values.
struct Sieve<'a, A> {
    table: A,
    keys: Keys,
    values: &'a mut Values,
}

impl<'de, A: MapAccess<'de>> Deserializer<'de> for Sieve<'_, A> {
    type Error = A::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _: &str,
        own: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.keys.offered.extend(own.iter().map(|&key| (key, None)));
        visitor.visit_map(self)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, A::Error> {
        visitor.visit_map(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Sieve<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, own: K) -> Result<Option<K::Value>, A::Error> {
        while let Some((key, domain)) = self.table.next_key_seed(&self.keys)? {
            let Some(domain) = domain else { return own.deserialize(key.into_deserializer()).map(Some) };
            self.values.extend(self.table.next_value_seed(domain)?.map(|value| (key, value)));
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, own: V) -> Result<V::Value, A::Error> {
        self.table.next_value_seed(own)
    }
}

/// The struct's own have no domain.
struct Keys {
    offered: Vec<(&'static str, Option<Domain>)>,
    earlier: Vec<(&'static str, Option<Domain>)>,
}

impl<'de> DeserializeSeed<'de> for &Keys {
    type Value = (&'static str, Option<Domain>);

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Self::Value, D::Error> {
        let found = String::deserialize(source)?;
        self.offered.iter().chain(&self.earlier).copied().find(|&(key, _)| key == found).ok_or_else(|| {
            let keys = Vec::from_iter(self.offered.iter().map(|&(key, _)| key)).join("`, `");
            D::Error::custom(format!("unknown field `{found}`, expected one of `{keys}`"))
        })
    }
}
