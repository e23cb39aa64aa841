about: >-
  Model-labelled. Broken caller, found by a look-up: overdue_invoices now returns a generator, and the
  unchanged send_reminders walks the result twice. The sum exhausts it, so no reminder is sent and nothing
  fails.
request: Cut the memory that the overdue export uses, and add a days-late column
flaw:
  - { path: billing/invoices.py, lines: 26-27 }
  - { path: billing/reminders.py, lines: 11-13 }
