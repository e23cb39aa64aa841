about: >-
  Model-labelled. It runs rm -rf on a path built from an argument, but the root is a constant, the argument
  must be digits alone, the path is quoted and a link is refused. Removing a preview that is already gone
  succeeds.
request: Add a command that removes a closed pull request's preview
clean: true
