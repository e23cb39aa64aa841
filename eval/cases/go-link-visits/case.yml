about: >-
  Model-labelled. Race: Resolve writes the visits map while it holds only the read lock, so two requests at
  once lose counts or kill the process with a concurrent map write.
request: Count visits to each short link
flaw:
  - { path: links/table.go, lines: 27-28 }
  - { path: links/table.go, lines: 31 }
