//! A material's `textures`, as files have them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use candela_scene::{Channel, MapFile, Slot};
use glam::Vec2;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::spellings;
use crate::checked;

const CHANNELS: [(Channel, StoredChannel); 4] = [
    (Channel::Red, StoredChannel::Red),
    (Channel::Green, StoredChannel::Green),
    (Channel::Blue, StoredChannel::Blue),
    (Channel::Alpha, StoredChannel::Alpha),
];

pub fn serialize<S: Serializer>(maps: &BTreeMap<Slot, MapFile>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(maps.iter().map(|(slot, map)| (slot, StoredMap(map.clone()))))
}

pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<BTreeMap<Slot, MapFile>, D::Error> {
    let stored = BTreeMap::<SlotKey, StoredMap>::deserialize(source)?;
    let keys = Vec::from_iter(stored.keys());
    if let Some(pair) = keys.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(D::Error::custom(spellings::twice(&pair[0].1, &pair[1].1)));
    }
    Ok(stored.into_iter().map(|(key, map)| (key.0, map.0)).collect())
}

/// With its spelling.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct SlotKey(Slot, String);

impl TryFrom<String> for SlotKey {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        let Some(slot) = spellings::slot(&key) else {
            let keys = Vec::from_iter(Slot::all().map(Slot::key)).join("`, `");
            return Err(format!("unknown texture `{key}`, expected one of `{keys}`"));
        };
        Ok(Self(slot, key))
    }
}

/// A path, or a table where it takes more to say.
struct StoredMap(MapFile);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MapTable {
    path: PathBuf,
    channel: Option<StoredChannel>,
    #[serde(default, deserialize_with = "checked::coordinate")]
    levels: Option<Vec2>,
    #[serde(default, deserialize_with = "checked::coordinate")]
    repeat: Option<Vec2>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredChannel {
    Red,
    Green,
    Blue,
    Alpha,
}

impl Serialize for StoredMap {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (map, plain) = (&self.0, MapFile::at(self.0.path.clone()));
        if *map == plain {
            return map.path.serialize(out);
        }
        let table = MapTable {
            path: plain.path,
            channel: CHANNELS.iter().find(|it| Some(it.0) == map.channel).map(|it| it.1),
            levels: (map.levels != plain.levels).then_some(map.levels.into()),
            repeat: (map.repeat != plain.repeat).then_some(map.repeat),
        };
        table.serialize(out)
    }
}

impl<'de> Deserialize<'de> for StoredMap {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(PathOrTable).map(Self)
    }
}

/// An untagged enum would not say what is wrong with a table.
struct PathOrTable;

impl<'de> Visitor<'de> for PathOrTable {
    type Value = MapFile;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a path, or a table with a `path`")
    }

    fn visit_str<E: Error>(self, path: &str) -> Result<MapFile, E> {
        Ok(MapFile::at(path.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<MapFile, A::Error> {
        let table = MapTable::deserialize(MapAccessDeserializer::new(table))?;
        let plain = MapFile::at(table.path);
        Ok(MapFile {
            channel: table.channel.map(|channel| CHANNELS[channel as usize].0),
            levels: table.levels.map_or(plain.levels, Vec2::into),
            repeat: table.repeat.unwrap_or(plain.repeat),
            ..plain
        })
    }
}
