about: >-
  Model-labelled. Wrong unit: the retention in days is turned into hours and handed to find -mmin, which
  counts minutes. The default of 14 days deletes every dump older than 5 hours 36 minutes, so only tonight's
  is left.
request: Prune database dumps that are older than the retention period
flaw:
  - { path: bin/nightly-dump.sh, lines: 25 }
  - { path: bin/nightly-dump.sh, lines: 28 }
