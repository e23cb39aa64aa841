about: >-
  Model-labelled. Destructive migration: the copy uses an inner join on a nullable column, so every book with
  no publisher is left out, and is lost when the old table is dropped.
request: Move publishers' names into a table of their own
flaw:
  - { path: migrations/002_publishers.sql, lines: 20-22 }
  - { path: migrations/002_publishers.sql, lines: 25 }
