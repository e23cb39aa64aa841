about: >-
  Model-labelled. It adds an unsafe from_utf8_unchecked, but all 32 bytes are written from an ASCII table
  whose index is at most 15. The output is the same as before.
request: Format a trace id on the stack
clean: true
