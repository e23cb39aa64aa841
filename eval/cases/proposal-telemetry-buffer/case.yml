about: >-
  Model-labelled. The figures contradict each other: 2,000 readings a second of 500 bytes is 3.6 GB an hour,
  not 360 MB. A day's outage needs 86.4 GB, so the 20 GB volume fills in under six hours and readings are
  lost.
request: Propose a disk buffer that carries meter readings through a warehouse outage
flaw:
  - { path: telemetry-buffer.md, lines: 23-24 }
  - { path: telemetry-buffer.md, lines: 26-27 }
