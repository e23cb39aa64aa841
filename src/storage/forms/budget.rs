use std::collections::BTreeMap;

use squad_ports::{RunId, Timestamp, Tokens};

use crate::{
    Role, Usd,
    budget::{Ledger, Occupancy, Prices, Usage},
    storage::form::{stored_newtype, stored_struct},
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
});
stored_struct!(Occupancy as OccupancyForm {
    driven: BTreeMap<RunId, Timestamp>,
    held: BTreeMap<RunId, Timestamp>,
});
