about: >-
  Model-labelled. Path traversal: is_relative_to compares the path as written and nothing resolves it, so
  name=../8/sales.csv passes the check and serves another account's report.
request: Let an account download one of its reports
flaw:
  - { path: app/files.py, lines: 29-30 }
  - { path: app/files.py, lines: 35 }
