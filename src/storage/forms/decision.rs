//! Conditions, their closures, and what a review follows up.

use squad_ports::{RunId, Timestamp};

use crate::{
    Person, Role,
    decision::{Closer, Closure, Condition, Resolution, Topic},
    review::{Earlier, Place, Recheck, Rechecked, Severity, Since, Whereabouts},
    storage::form::{stored_enum, stored_newtype, stored_struct},
};

stored_newtype!(Topic(u64));
stored_struct!(Closure as ClosureForm { id: String, resolution: Resolution, by: Closer, at: Timestamp });
stored_enum!(Resolution as ResolutionForm { Fixed = "fixed", Waived = "waived" });
stored_enum!(Closer as CloserForm {
    Operator { person: Person, reason: String } = "operator",
    Review(run: RunId) = "review",
});
stored_struct!(Condition as ConditionForm {
    id: String,
    severity: Severity,
    title: String,
    why: String,
    fix: String,
    path: String,
    quote: String,
    quotes_removed_lines: bool,
    seats: Vec<Role>,
    raised_on: Option<String>,
});

stored_struct!(Since as SinceForm { run: Option<RunId>, is_stored: bool, findings: Vec<Earlier> });
stored_struct!(Earlier as EarlierForm { condition: Condition, whereabouts: Whereabouts, new_id: Option<String>, is_unchanged: bool, waiver: Option<Closure> });
stored_enum!(Whereabouts as WhereaboutsForm { Stands(place: Place) = "stands", Gone = "gone", Unknown = "unknown" });
stored_struct!(Recheck as RecheckForm { id: String, result: Rechecked });
stored_enum!(Rechecked as RecheckedForm {
    NotFixed = "not_fixed",
    Unproven = "unproven",
    Mended { path: String, place: Place } = "mended",
    Gone = "gone",
});
