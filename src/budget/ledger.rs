use std::{collections::BTreeMap, fmt, str::FromStr};

use jiff::SignedDuration;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;
use squad_ports::RunId;

use super::{Holder, Spender, Usd};
use crate::{Error, Person, Role};

/// A UTC calendar month, as `2026-12`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Month(String);

impl Month {
    pub fn of(moment: Timestamp) -> Self {
        Self(moment.strftime("%Y-%m").to_string())
    }

    /// The millisecond before its first, and its last.
    pub(crate) fn bounds(&self) -> [Timestamp; 2] {
        let first = format!("{self}-01T00:00:00Z").parse().unwrap_or(Timestamp::MIN);
        let days = jiff::tz::Offset::UTC.to_datetime(first).days_in_month();
        [0, i64::from(days)].map(|days| {
            let distance = SignedDuration::from_hours(24 * days) - SignedDuration::from_millis(1);
            first.saturating_add(distance).unwrap_or(first)
        })
    }
}

impl FromStr for Month {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let first_day = format!("{}-01T00:00:00Z", text.trim()).parse();
        first_day
            .map(Self::of)
            .map_err(|_| Error::Invalid("`month` is a year and a month, such as 2026-12".into()))
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// One tenant's month.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ledger {
    pub spent: Usd,
    /// The worst cases of the attempts in flight.
    pub reserved: Usd,
    pub by_day: BTreeMap<String, Usd>,
    pub by_role: BTreeMap<Role, Usd>,
    pub by_model: BTreeMap<String, Usd>,
    /// By subject.
    pub by_person: BTreeMap<String, Usd>,
    /// What their tokens last called those subjects.
    pub names: BTreeMap<String, String>,
    /// A run counts in full for each group of its requester.
    pub by_group: BTreeMap<String, Usd>,
    /// Whose the reserved sum is.
    pub reservations: BTreeMap<RunId, Reservation>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reservation {
    pub spender: Spender,
    pub amount: Usd,
}

/// What an attempt really cost, and on whose account.
pub(crate) struct Charge<'a> {
    pub cost: Usd,
    pub reserved_at: Timestamp,
    pub role: &'a Role,
    pub model: &'a str,
    pub person: &'a Person,
    pub groups: &'a [String],
}

impl Ledger {
    pub fn left(&self, cap: Usd) -> Usd {
        cap - self.spent - self.reserved
    }

    pub fn spent_by(&self, holder: &Holder) -> Usd {
        let spent = match holder {
            Holder::Group(group) => self.by_group.get(group),
            Holder::Subject(subject) => self.by_person.get(subject),
        };
        spent.copied().unwrap_or_default()
    }

    pub fn reserved_by(&self, holder: &Holder) -> Usd {
        self.reservations.values().filter(|it| holder.covers(&it.spender)).map(|it| it.amount).sum()
    }

    pub(crate) fn reserve(&mut self, run: RunId, spender: Spender, amount: Usd) {
        self.reserved += amount;
        if amount > Usd::ZERO {
            self.reservations.entry(run).or_insert(Reservation { spender, amount: Usd::ZERO }).amount +=
                amount;
        }
    }

    /// Swaps one of the run's reservations for its `charge`.
    pub(crate) fn settle(&mut self, run: RunId, reservation: Usd, charge: Charge<'_>) {
        self.reserved = self.reserved - reservation;
        self.reservations.entry(run).and_modify(|it| it.amount = it.amount - reservation);
        self.reservations.retain(|_, it| it.amount > Usd::ZERO);
        let Charge { cost, reserved_at, role, model, person, groups } = charge;
        if cost == Usd::ZERO {
            return;
        }
        self.spent += cost;
        *self.by_day.entry(TimeZone::UTC.to_datetime(reserved_at).date().to_string()).or_default() += cost;
        *self.by_role.entry(role.clone()).or_default() += cost;
        *self.by_model.entry(model.into()).or_default() += cost;
        *self.by_person.entry(person.subject.clone()).or_default() += cost;
        self.names.extend(person.name.clone().map(|name| (person.subject.clone(), name)));
        for group in groups {
            *self.by_group.entry(group.clone()).or_default() += cost;
        }
    }
}
