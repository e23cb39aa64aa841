//! The link between a type of the domain and its form in the store.
//!
//! A form is written out apart from its type. So a change to the type does not compile until the form says what
//! becomes of it, and no change to a result's JSON can change what is stored.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use squad_ports::{BadRecord, Key, Record, Version, workspace};

pub(crate) trait Stored: Sized {
    type Form: Serialize + DeserializeOwned;

    fn to_form(&self) -> Self::Form;
    fn from_form(form: Self::Form) -> Self;
}

pub(super) type FormOf<T> = <T as Stored>::Form;

pub(super) fn encode<T: Stored>(format: u32, value: &T) -> Vec<u8> {
    squad_ports::record::encode_as(format, &value.to_form())
}

pub(super) fn decode<T: Stored>(record: &Record) -> Result<T, BadRecord> {
    record.try_decode().map(T::from_form)
}

/// To decode a value that is not, or not yet, in the store.
pub(super) fn unversioned(key: Key, value: Vec<u8>) -> Record {
    Record { key, version: Version(String::new()), value }
}

/// The one that a record which can be decoded was written in.
pub(super) fn format_of_record(record: &Record) -> u32 {
    #[derive(serde::Deserialize)]
    struct Envelope {
        format: u32,
    }
    serde_json::from_slice::<Envelope>(&record.value).map_or(squad_ports::record::FORMAT, |it| it.format)
}

/// For a struct that is stored field by field.
macro_rules! stored_struct {
    ($(#[$rule:meta])* $type:ident as $form:ident { $($(#[$field_rule:meta])* $field:ident: $field_type:ty),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$rule])*
        pub(crate) struct $form {
            $($(#[$field_rule])* $field: $crate::storage::form::FormOf<$field_type>),*
        }

        impl $crate::storage::Stored for $type {
            type Form = $form;

            fn to_form(&self) -> $form {
                $form { $($field: $crate::storage::Stored::to_form(&self.$field)),* }
            }

            fn from_form(form: $form) -> Self {
                Self { $($field: $crate::storage::Stored::from_form(form.$field)),* }
            }
        }
    };
}

/// For an enum that is stored variant by variant, each under the name given.
macro_rules! stored_enum {
    ($type:ident as $form:ident {
        $($variant:ident $(($value:ident: $value_type:ty))? $({ $($field:ident: $field_type:ty),* })? = $name:literal),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(crate) enum $form {
            $(
                #[serde(rename = $name)]
                $variant
                    $(($crate::storage::form::FormOf<$value_type>))?
                    $({ $($field: $crate::storage::form::FormOf<$field_type>),* })?
            ),*
        }

        impl $crate::storage::Stored for $type {
            type Form = $form;

            fn to_form(&self) -> $form {
                match self {
                    $(Self::$variant $(($value))? $({ $($field),* })? => $form::$variant
                        $(($crate::storage::Stored::to_form($value)))?
                        $({ $($field: $crate::storage::Stored::to_form($field)),* })?),*
                }
            }

            fn from_form(form: $form) -> Self {
                match form {
                    $($form::$variant $(($value))? $({ $($field),* })? => Self::$variant
                        $(($crate::storage::Stored::from_form($value)))?
                        $({ $($field: $crate::storage::Stored::from_form($field)),* })?),*
                }
            }
        }
    };
}

/// For a struct around one value, which is stored as that value.
macro_rules! stored_newtype {
    ($type:ident($inner:ty)) => {
        impl $crate::storage::Stored for $type {
            type Form = $crate::storage::form::FormOf<$inner>;

            fn to_form(&self) -> Self::Form {
                $crate::storage::Stored::to_form(&self.0)
            }

            fn from_form(form: Self::Form) -> Self {
                Self($crate::storage::Stored::from_form(form))
            }
        }
    };
}

pub(super) use {stored_enum, stored_newtype, stored_struct};

/// For plain values, and for types whose JSON is a released promise already.
macro_rules! stored_as_is {
    ($($type:ty),*) => {
        $(impl Stored for $type {
            type Form = Self;

            fn to_form(&self) -> Self {
                self.clone()
            }

            fn from_form(form: Self) -> Self {
                form
            }
        })*
    };
}

stored_as_is!(bool, u8, u32, u64, usize, String, Arc<str>, uuid::Uuid, serde_json::Map<String, serde_json::Value>);
stored_as_is!(squad_ports::Decision, squad_ports::RunId, squad_ports::TenantId, squad_ports::Tier);
stored_as_is!(
    squad_ports::Timestamp,
    squad_ports::Tokens,
    crate::Role,
    crate::attestation::Envelope,
    jiff::civil::Date
);
stored_as_is!(workspace::Revisions, workspace::Skipped, workspace::Snapshot, workspace::SubjectFile);

impl<T: Stored> Stored for Option<T> {
    type Form = Option<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.as_ref().map(T::to_form)
    }

    fn from_form(form: Self::Form) -> Self {
        form.map(T::from_form)
    }
}

impl<T: Stored> Stored for Box<T> {
    type Form = Box<T::Form>;

    fn to_form(&self) -> Self::Form {
        Box::new(T::to_form(self))
    }

    fn from_form(form: Self::Form) -> Self {
        Box::new(T::from_form(*form))
    }
}

impl<T: Stored, E: Stored> Stored for Result<T, E> {
    type Form = Result<T::Form, E::Form>;

    fn to_form(&self) -> Self::Form {
        self.as_ref().map(T::to_form).map_err(E::to_form)
    }

    fn from_form(form: Self::Form) -> Self {
        form.map(T::from_form).map_err(E::from_form)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Form = Vec<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.iter().map(T::to_form).collect()
    }

    fn from_form(form: Self::Form) -> Self {
        form.into_iter().map(T::from_form).collect()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    type Form = (A::Form, B::Form);

    fn to_form(&self) -> Self::Form {
        (self.0.to_form(), self.1.to_form())
    }

    fn from_form((a, b): Self::Form) -> Self {
        (A::from_form(a), B::from_form(b))
    }
}

impl<K: Stored<Form = K> + Serialize + DeserializeOwned + Ord, V: Stored> Stored for BTreeMap<K, V> {
    type Form = BTreeMap<K, V::Form>;

    fn to_form(&self) -> Self::Form {
        self.iter().map(|(key, value)| (key.to_form(), value.to_form())).collect()
    }

    fn from_form(form: Self::Form) -> Self {
        form.into_iter().map(|(key, value)| (key, V::from_form(value))).collect()
    }
}
