about: >-
  Model-labelled. Each count is grouped before it is joined, so two child tables do not multiply rows, and a
  workshop with no bookings is kept with zeros. The two joins and the null handling may tempt a report of
  double counting.
request: Add a query for the places left and the waiting list of each coming workshop
clean: true
