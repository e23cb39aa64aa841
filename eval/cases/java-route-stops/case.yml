about: >-
  Model-labelled. Broken caller, found by a look-up: stops() used to return a fresh mutable copy and now
  returns an immutable list. The unchanged Timetable.inbound reverses it in place, and so throws
  UnsupportedOperationException for every route.
request: Stop copying a route's stops on every read, and add lookups by name
flaw:
  - { path: src/transit/Route.java, lines: 14 }
  - { path: src/transit/Route.java, lines: 23 }
  - { path: src/transit/Timetable.java, lines: 12-13 }
