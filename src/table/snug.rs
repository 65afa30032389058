//! Reads a rule's lists without spare room.
//!
//! Nearly all hold one item, and a `Vec` starts with room for four. In a process that lives for a
//! millisecond, each page of memory costs as much as reading several rules.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

pub fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_seq(ListVisitor(PhantomData))
}

pub fn lists<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    struct Inner(#[serde(deserialize_with = "list")] Vec<String>);

    Ok(list(deserializer)?.into_iter().map(|Inner(items)| items).collect())
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let mut list = Vec::with_capacity(1);
        while let Some(item) = items.next_element()? {
            list.push(item);
        }
        Ok(list)
    }
}
