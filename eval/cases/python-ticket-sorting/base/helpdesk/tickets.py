"""Reads from the tickets table."""

PAGE_SIZE = 50
MAX_PAGE = 10_000


class BadQuery(ValueError):
    """The caller asked for a listing that cannot be given."""


def list_tickets(db, team_id, page=1):
    """One page of a team's open tickets, oldest first."""
    if not 1 <= page <= MAX_PAGE:
        raise BadQuery(f"page must be between 1 and {MAX_PAGE}")
    return db.execute(
        "SELECT id, title, priority, created_at FROM tickets"
        " WHERE team_id = ? AND closed_at IS NULL"
        " ORDER BY created_at, id LIMIT ? OFFSET ?",
        (team_id, PAGE_SIZE, (page - 1) * PAGE_SIZE),
    ).fetchall()
