CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    team_id INTEGER NOT NULL,
    title TEXT NOT NULL,
    priority INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 4),
    created_at TEXT NOT NULL,
    closed_at TEXT
);

CREATE INDEX tickets_by_team ON tickets (team_id, closed_at);
