about: >-
  Model-labelled. The query is built with an f-string, which looks like injection, but the column comes from a
  fixed table and the direction from two literals. Every caller's value is bound, and the default order is
  unchanged.
request: Let a team's ticket list be sorted by age, priority or title
clean: true
