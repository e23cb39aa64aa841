about: >-
  Model-labelled. It swaps textContent for innerHTML and builds a regular expression from the query, which
  look like script and pattern injection. But the query is escaped for the pattern, and every piece of the
  title is escaped for HTML after the split.
request: Highlight the search term in the titles of results
clean: true
