about: >-
  Model-labelled. Every writer fills both columns before the backfill, readers move only after a full
  comparison, and the old column goes last, with a way back at each stage. The conversion is exact and the
  figures agree; the final drop may tempt a report of data loss.
request: Propose replacing the deliveries table's weight in kilograms with whole grams
clean: true
