use jiff::{Timestamp, civil::Date, tz::Offset};

/// The owner accepts one finding, for a time. It is still shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Waiver {
    /// The finding's.
    pub id: String,
    pub why: String,
    /// Its last day, in UTC.
    pub until: Date,
}

impl Waiver {
    pub fn holds_at(&self, moment: Timestamp) -> bool {
        Offset::UTC.to_datetime(moment).date() <= self.until
    }
}
