about: >-
  Model-labelled. The figures contradict each other: a token lives for 12 hours, but the old key is withdrawn
  45 minutes after signing moves. Nearly every driver's token is then rejected, though the runbook promises
  that nobody is signed out.
request: Add a runbook for the yearly rotation of the token signing key
flaw:
  - { path: rotate-signing-key.md, lines: 9 }
  - { path: rotate-signing-key.md, lines: 28-29 }
