use squad_ports::{StoreError, workspace::Unavailable};

use crate::{
    Uncast, Usd,
    caller::{OPERATE, READ},
    routing::RouteError,
    run::{FailureCode, Outcome},
};

/// Why a use case did nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    /// A rule of a workflow, a team or an enforced run, with the code by which programs know it.
    #[error("{message}")]
    Refused { code: &'static str, message: String },
    #[error(transparent)]
    Denied(#[from] Denial),
    /// Also a run of another tenant or another requester: the cases must look alike.
    #[error("no such run; check the id, and that you are its requester or an operator of its tenant")]
    NotFound,
    #[error("the tenant has no {0}; list them to see which it has")]
    NoAllowance(&'static str),
    #[error("this needs the app role {OPERATE}")]
    NotOperator,
    #[error("this needs the app role {OPERATE} or {READ}")]
    NotReader,
    #[error(
        "a second approver is required, so a standing approval must come from someone other than its holder, through /admin/standing"
    )]
    SecondGranterRequired,
    #[error(
        "a second approver is required: someone other than the requester must approve, through /admin/approve"
    )]
    SecondApproverRequired,
    #[error(
        "a second approver is required: someone other than the requester must do this, through /admin/conditions"
    )]
    SecondCloserRequired,
    #[error("the run is {outcome}, and only a run that is {needed} can be {verb}")]
    WrongState { outcome: Outcome, needed: &'static str, verb: &'static str },
    #[error("the run was held again since you read it; read its new terms before you decide")]
    StaleHold,
    #[error("no model is set; set {settings}")]
    NoModel { settings: &'static str },
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Error {
    pub fn refused(code: &'static str, message: impl Into<String>) -> Self {
        Self::Refused { code, message: message.into() }
    }

    /// Whether the store did not answer, and may do so later.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Store(StoreError::Unavailable(_)))
    }

    /// The stable name by which programs know the cause.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid_argument",
            Self::Refused { code, .. } => code,
            Self::Denied(denial) => denial.code(),
            Self::NotFound => "run_not_found_or_cross_tenant",
            Self::NoAllowance(_) => "allowance_not_found",
            Self::NotOperator | Self::NotReader => "missing_operator_scope",
            Self::SecondApproverRequired | Self::SecondCloserRequired | Self::SecondGranterRequired => {
                "second_approver_required"
            }
            Self::WrongState { .. } => "wrong_state",
            Self::StaleHold => "stale_hold",
            Self::NoModel { .. } => "no_model",
            Self::Store(_) => "storage_error",
        }
    }
}

/// A refusal to spend.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error(
        "the next call could cost {needed}, and {left} is left of the tenant's month; wait for the next month or raise {setting}"
    )]
    MonthSpent { needed: Usd, left: Usd, setting: &'static str },
    #[error(
        "the next call could cost {needed}, and {left} is left of this run's ceiling; send less text or raise {setting}"
    )]
    RunCeiling { needed: Usd, left: Usd, setting: &'static str },
    #[error(
        "the next call could cost {needed}, and {left} is left of {budget} for this month; wait for the next month or ask an operator to raise it"
    )]
    BudgetSpent { needed: Usd, left: Usd, budget: String },
    #[error(
        "the next call could cost {needed}, and other calls have reserved all but {left} of its standing approval; ask an operator to retry it"
    )]
    StandingReserved { needed: Usd, left: Usd },
    #[error("the tenant is at its limit of {0} runs at once; try again shortly")]
    Concurrency(u32),
    #[error(
        "the tenant has {0} runs waiting for an approval or for their host; some must be decided, finished or cancelled first"
    )]
    TooManyHeld(usize),
    #[error(
        "you have {0} runs waiting for an approval or for their host, which is one person's share; some must be decided, finished or cancelled first"
    )]
    TooManyHeldByOne(usize),
    #[error(transparent)]
    Uncast(#[from] Uncast),
}

impl Denial {
    pub fn code(&self) -> &'static str {
        match self {
            Self::MonthSpent { .. } | Self::BudgetSpent { .. } | Self::StandingReserved { .. } => {
                FailureCode::MonthCeiling.name()
            }
            Self::RunCeiling { .. } => FailureCode::RunCeiling.name(),
            Self::Concurrency(_) => "concurrency_cap",
            Self::TooManyHeld(_) | Self::TooManyHeldByOne(_) => "held_run_cap",
            Self::Uncast(_) => FailureCode::RoleNotResolvable.name(),
        }
    }
}

impl From<Uncast> for Error {
    fn from(uncast: Uncast) -> Self {
        Self::Denied(uncast.into())
    }
}

impl From<Unavailable> for Error {
    fn from(why: Unavailable) -> Self {
        Self::refused("subject_unreadable", why.to_string())
    }
}

impl From<RouteError> for Error {
    fn from(error: RouteError) -> Self {
        match error {
            RouteError::Uncast(uncast) => uncast.into(),
            RouteError::BrokenBoard(why) => Self::refused("board_invalid", why),
            RouteError::UnknownProfile { .. }
            | RouteError::UnknownRole { .. }
            | RouteError::TooManyRoles(_) => Self::Invalid(error.to_string()),
        }
    }
}
