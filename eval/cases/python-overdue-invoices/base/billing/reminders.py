"""The weekly reminder job."""

import logging

from .invoices import overdue_invoices

log = logging.getLogger(__name__)


def send_reminders(db, mailer, today):
    invoices = overdue_invoices(db, today)
    log.info("%d cents outstanding", sum(invoice.cents for invoice in invoices))
    for invoice in invoices:
        mailer.send(invoice.email, f"Invoice {invoice.number} was due on {invoice.due}")
