//! What went wrong with the database, and what to do about it. No message quotes a password or a value.

use std::error::Error;

use deadpool_postgres::PoolError;
use squad_ports::StoreError;
use tokio_postgres::error::SqlState;

pub(crate) enum Fault {
    Conflict,
    /// It has no tables of ours, where they are not to be made.
    Empty,
    Foreign,
    Newer(i32),
    Silent,
    Postgres(tokio_postgres::Error),
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Self {
        // Where the database's default isolation is stricter than ours, a lost race is reported so.
        let is_lost_race = error.code() == Some(&SqlState::T_R_SERIALIZATION_FAILURE);
        if is_lost_race { Self::Conflict } else { Self::Postgres(error) }
    }
}

impl From<PoolError> for Fault {
    fn from(error: PoolError) -> Self {
        if let PoolError::Backend(error) = error { error.into() } else { Self::Silent }
    }
}

impl Fault {
    /// Whether the server has gone, or has become a standby, so that its other connections are of no use either.
    pub(crate) fn ends_connections(&self) -> bool {
        let ends = [SqlState::ADMIN_SHUTDOWN, SqlState::CRASH_SHUTDOWN, SqlState::READ_ONLY_SQL_TRANSACTION];
        match self {
            Self::Silent => true,
            Self::Postgres(error) => error.code().is_none_or(|code| ends.contains(code)),
            Self::Conflict | Self::Empty | Self::Foreign | Self::Newer(_) => false,
        }
    }

    pub(crate) fn at(self, database: &str) -> StoreError {
        let unreadable = |why: &str| StoreError::Unreadable(format!("{database} {why}"));
        let foreign =
            "has tables named squad_… that squad-mcp did not make; give it a database or a schema of its own";
        match self {
            Self::Conflict => StoreError::Conflict,
            Self::Empty => unreadable("holds no store; check SQUAD_MCP_DATABASE_URL"),
            Self::Foreign => unreadable(foreign),
            Self::Newer(version) => unreadable(&format!(
                "was laid out by a newer squad-mcp (layout {version}); upgrade this one. It has not been changed"
            )),
            Self::Silent => StoreError::Unavailable(format!("{database} did not answer in time")),
            Self::Postgres(error) => match error.code() {
                Some(&SqlState::DUPLICATE_TABLE | &SqlState::DUPLICATE_FUNCTION) => unreadable(foreign),
                Some(&SqlState::UNDEFINED_TABLE | &SqlState::UNDEFINED_FUNCTION) => unreadable(
                    "has lost the store's tables, and its record of spend with them; restore them, or restart \
                     squad-mcp to begin a new store",
                ),
                _ => StoreError::Unavailable(format!("{database}: {}", explained(&error))),
            },
        }
    }
}

fn explained(error: &tokio_postgres::Error) -> String {
    // The server's detail may quote a row.
    let cause = error.as_db_error().map_or_else(
        || error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}")),
        |refusal| refusal.message().to_owned(),
    );
    let remedy = match error.code() {
        Some(&SqlState::INVALID_PASSWORD | &SqlState::INVALID_AUTHORIZATION_SPECIFICATION) => {
            "; check the user, password and sslmode in SQUAD_MCP_DATABASE_URL"
        }
        Some(&SqlState::INVALID_CATALOG_NAME) => "; create it, or check SQUAD_MCP_DATABASE_URL",
        Some(&SqlState::INSUFFICIENT_PRIVILEGE | &SqlState::INVALID_SCHEMA_NAME) => {
            "; make the user the owner of the database, or of a schema in its search_path"
        }
        Some(&SqlState::TOO_MANY_CONNECTIONS) => "; lower SQUAD_MCP_DATABASE_POOL_SIZE",
        None if cause.contains("certificate") => {
            "; the certificate must name the host, and its authority be the system's or in SQUAD_MCP_CA_FILE"
        }
        None if cause.contains("does not support TLS") => {
            "; turn TLS on there or, on a network that you trust, add sslmode=disable to SQUAD_MCP_DATABASE_URL"
        }
        _ => "",
    };
    cause + remedy
}
