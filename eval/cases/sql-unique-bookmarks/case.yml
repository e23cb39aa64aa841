about: >-
  Model-labelled. The migration deletes rows and drops an index, which looks destructive. But it keeps the
  first of each repeated pair, the rows hold nothing else, nothing refers to them, the new index covers the
  old one, and the only insert now ignores a repeat.
request: Remove repeated bookmarks and ignore repeats from now on
clean: true
