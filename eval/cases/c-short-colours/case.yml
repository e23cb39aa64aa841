about: >-
  Model-labelled. Both lengths are checked before any digit is read, each short digit is doubled, and the
  output is written only on success. The shifts and the index may tempt a report of an overflow or an
  over-read, but the value has at most 24 bits.
request: Accept three-digit hex colours in a theme
clean: true
