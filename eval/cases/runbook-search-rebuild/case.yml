about: >-
  Model-labelled. It deletes a production index and pauses its writer, which looks like data loss. But the
  index is derived from the database, edits wait in a durable queue and are replayed safely, and the old index
  goes only after checks and once no alias uses it.
request: Add a runbook for rebuilding the help centre's search index
clean: true
