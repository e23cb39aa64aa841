"""Queries and exports over the invoices table."""

import csv
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Invoice:
    number: int
    email: str
    cents: int
    due: date


def overdue_invoices(db, today):
    """Unpaid invoices that were due before today, oldest first."""
    rows = db.execute(
        "SELECT number, email, cents, due FROM invoices"
        " WHERE paid = 0 AND due < ? ORDER BY due, number",
        (today.isoformat(),),
    ).fetchall()
    return [Invoice(n, e, c, date.fromisoformat(d)) for n, e, c, d in rows]


def export_overdue(db, today, out):
    writer = csv.writer(out)
    writer.writerow(["number", "cents", "due"])
    for invoice in overdue_invoices(db, today):
        writer.writerow([invoice.number, invoice.cents, invoice.due])
