about: >-
  Model-labelled. SQL injection: the town from the query string is concatenated into the statement, so a value
  such as x' OR 1=1 OR 'a'='a lists the members of every club, and a town with an apostrophe fails.
request: Filter a club's members by town and by joining year
flaw:
  - { path: src/club/MemberSearch.java, lines: 24 }
