//! `squad.yml` as it is written, with the line of every value.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
use serde_saphyr::Spanned;
use squad_core::yaml;

use super::problems::Problems;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Written {
    pub agents: Texts,
    pub reviewers: Texts,
    pub council: Texts,
    pub rules: Option<Vec<Spanned<WrittenRule>>>,
    pub standards: Option<Spanned<OneOrMany<PathOr<WrittenStandard>>>>,
    pub models: Option<Pairs>,
    pub waivers: Option<Vec<Spanned<WrittenWaiver>>>,
    pub challenge: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WrittenRule {
    pub paths: Texts,
    pub words: Texts,
    pub seats: Texts,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenStandard {
    pub path: String,
    #[serde(default)]
    pub seats: Texts,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenWaiver {
    pub id: Spanned<String>,
    pub why: String,
    pub until: Spanned<String>,
}

/// A value and its line.
pub(super) struct Text {
    pub line: u64,
    pub text: String,
}

pub(super) fn line_of<T>(value: &Spanned<T>) -> u64 {
    value.referenced.line()
}

impl Text {
    pub(super) fn new(line: u64, text: &str) -> Self {
        Self { line, text: yaml::unquoted(text).into() }
    }

    pub(super) fn of(value: &Spanned<String>) -> Self {
        Self::new(line_of(value), &value.value)
    }
}

impl Written {
    pub(super) fn parse(text: &str, problems: &mut Problems) -> Option<Self> {
        let error = match serde_saphyr::from_str::<Option<Self>>(text) {
            Ok(written) => return written,
            Err(error) => error,
        };
        let (line, why) = yaml::explain(&error, text);
        problems.add(line, why);
        None
    }
}

/// A list of texts. A text stands for all that its commas or lines separate.
#[derive(Default, Deserialize)]
pub(super) struct Texts(Option<Spanned<OneOrMany<String>>>);

impl Texts {
    /// The line of a list that is written and holds nothing.
    pub(super) fn empty_at(&self) -> Option<u64> {
        self.0.as_ref().filter(|_| self.items().is_empty()).map(line_of)
    }

    pub(super) fn items(&self) -> Vec<Text> {
        let Some(written) = &self.0 else { return Vec::new() };
        let whole = match &written.value {
            OneOrMany::Many(items) => items.iter().map(|item| (line_of(item), &item.value)).collect(),
            OneOrMany::One(text) => vec![(line_of(written), text)],
        };
        let split = whole.into_iter().flat_map(|(line, text)| {
            // The commas of `*.{yml,yaml}` are the pattern's own.
            let items =
                text.split(move |character| character == '\n' || (character == ',' && !text.contains('{')));
            items.filter(|item| !item.trim().is_empty()).map(move |item| Text::new(line, item))
        });
        split.collect()
    }
}

pub(super) enum OneOrMany<T> {
    One(String),
    Many(Vec<Spanned<T>>),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = OneOrMany<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list, such as [one, two]")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(OneOrMany::One(text.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose())
                    .collect::<Result<_, _>>()
                    .map(OneOrMany::Many)
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// A path alone, or a mapping that has one.
pub(super) enum PathOr<T> {
    Path(String),
    Mapping(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PathOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = PathOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a path, or { path: ..., seats: [...] }")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(PathOr::Path(text.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(entries)).map(PathOr::Mapping)
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

pub(super) type Pairs = std::collections::BTreeMap<String, Spanned<String>>;
