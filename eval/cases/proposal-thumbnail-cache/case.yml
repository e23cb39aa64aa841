about: >-
  Model-labelled. The figures agree (200,000 images, three sizes, 25 KB: 15 GB; 4% of 400 a second: 16), keys
  follow the content, and a cold or broken cache is no worse than today. Having no invalidation may tempt a
  report of stale images.
request: Propose caching product thumbnails on each image server's disk
clean: true
