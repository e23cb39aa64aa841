about: >-
  Model-labelled. Missing authorisation: the duplicate route never compares the note's owner with the caller,
  so any signed-in user can copy, and so read, another user's note by its id.
request: Add routes to rename and to duplicate a note
flaw:
  - { path: src/notes.ts, lines: 34-36 }
