about: >-
  Model-labelled. The capacity doubles up to a fixed cap, so the size cannot overflow, and a failed realloc
  leaves the list whole. The realloc and the multiplication may tempt reports of a leak or an overflow.
request: Grow the sample list on demand, up to a million samples
clean: true
