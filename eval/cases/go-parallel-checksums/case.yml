about: >-
  Model-labelled. Goroutines write to two slices with no lock, which looks like a race, but each writes only
  its own index, takes its loop values as arguments, and is awaited before any read. The first error in path
  order is still the one returned.
request: Hash a manifest's files four at a time
clean: true
