about: >-
  Model-labelled. Overflow: index * PART_BYTES is computed in u32 before it is widened, so from part 512 (4
  GiB, of an allowed 50) it panics in a debug build and wraps to the start of the file in a release build.
request: Give the byte range of each part of an upload
flaw:
  - { path: src/upload.rs, lines: 27 }
