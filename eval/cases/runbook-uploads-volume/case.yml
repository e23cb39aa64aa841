about: >-
  Model-labelled. The steps lose data: the only copy and its check run while the service still accepts
  uploads, and no second copy follows the stop. Files that arrive in between stay on the old volume, which is
  then destroyed.
request: Add a runbook for moving customer uploads to a larger volume
flaw:
  - { path: move-uploads.md, lines: 15-16 }
  - { path: move-uploads.md, lines: 19-20 }
  - { path: move-uploads.md, lines: 24 }
