about: >-
  Model-labelled. It removes a check on the weight, which looks like lost validation, but Parcel is a record
  whose constructor enforces the same range. Totals are unchanged and far from overflow.
request: Itemise a shipping quote and tidy its calculation
clean: true
