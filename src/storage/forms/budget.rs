use std::collections::BTreeMap;

use squad_ports::{RunId, Timestamp, Tokens};

use crate::{
    Person, Role, Usd,
    budget::{
        Allowances, Budget, Claim, Grant, Holder, Ledger, Occupancy, Prices, Reservation, Revocation,
        Spender, StandingApproval, Usage,
    },
    storage::form::{stored_enum, stored_newtype, stored_struct},
};

stored_newtype!(Usd(u64));
stored_struct!(Usage as UsageForm { tokens: Tokens, cost: Usd });
stored_struct!(Prices as PricesForm {
    input: Usd,
    #[serde(skip_serializing_if = "Option::is_none")]
    cached_input: Option<Usd>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_write: Option<Usd>,
    output: Usd,
});
stored_struct!(Ledger as LedgerForm {
    spent: Usd,
    reserved: Usd,
    by_day: BTreeMap<String, Usd>,
    by_role: BTreeMap<Role, Usd>,
    #[serde(default)]
    by_model: BTreeMap<String, Usd>,
    #[serde(default)]
    by_person: BTreeMap<String, Usd>,
    #[serde(default)]
    names: BTreeMap<String, String>,
    #[serde(default)]
    by_group: BTreeMap<String, Usd>,
    #[serde(default)]
    reservations: BTreeMap<RunId, Reservation>,
});
stored_struct!(Occupancy as OccupancyForm {
    driven: BTreeMap<RunId, Timestamp>,
    held: BTreeMap<RunId, Timestamp>,
    #[serde(default)]
    requesters: BTreeMap<RunId, String>,
});
stored_struct!(Reservation as ReservationForm { spender: Spender, amount: Usd });
stored_struct!(Spender as SpenderForm { subject: String, groups: Vec<String> });

stored_struct!(Allowances as AllowancesForm { standing: Vec<StandingApproval>, budgets: Vec<Budget> });
stored_enum!(Holder as HolderForm { Group(group: String) = "group", Subject(subject: String) = "subject" });
stored_struct!(Budget as BudgetForm { holder: Holder, month: Usd, by: Person, at: Timestamp });
stored_struct!(Grant as GrantForm { holder: Holder, max_run: Usd, total: Usd, expires_at: Timestamp });
stored_struct!(StandingApproval as StandingApprovalForm {
    id: String,
    grant: Grant,
    by: Person,
    is_local: bool,
    at: Timestamp,
    comment: Option<String>,
    revocation: Option<Revocation>,
    released: u64,
    spent: Usd,
    under_way: BTreeMap<RunId, Claim>,
});
stored_struct!(Revocation as RevocationForm { by: Person, at: Timestamp });
stored_struct!(Claim as ClaimForm { reserved: Usd, expected: Usd });
