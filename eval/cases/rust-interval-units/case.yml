about: >-
  Model-labelled. A bare number still means seconds, the multiplication is checked, and the old limits apply
  to the result. The suffix handling may tempt a report of a split inside a character or of an overflow, but
  neither can happen.
request: Accept s, m and h after a polling interval
clean: true
