about: >-
  Model-labelled. Lost error: the err declared in the loop's if shadows the outer one, so after a failed row,
  such as a negative quantity, the loop breaks, the earlier rows are committed and SaveCount returns nil.
request: Save a stock count in one transaction
flaw:
  - { path: stock/count.go, lines: 33-35 }
  - { path: stock/count.go, lines: 38 }
