about: >-
  Model-labelled. Off-by-one: a label of exactly 16 bytes passes the length check, and its terminator is
  written one past the end of the array, over the channel that was just stored.
request: Read a sensor's label from its announcement frame
flaw:
  - { path: src/announce.c, lines: 19 }
  - { path: src/announce.c, lines: 29 }
