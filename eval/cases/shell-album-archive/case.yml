about: >-
  Model-labelled. Unquoted variable: rm -rf gets $album split into words, so archiving "Summer 2019" with
  --remove deletes the unarchived albums "Summer" and "2019" and leaves the one that was meant.
request: Add an option to remove an album once its archive is verified
flaw:
  - { path: bin/archive-album.sh, lines: 33 }
