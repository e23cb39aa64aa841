about: >-
  Model-labelled. Callers share a promise of a read-only value, and its entry is removed on success and on
  failure. The get-then-set may look like a race or a cache that grows, but no await lies between the two and
  every request has a timeout.
request: Share one forecast request among callers who ask for a station at the same time
clean: true
