#!/usr/bin/env bash
# Packs one album of the photo library, such as "Summer 2019", into the archive.
set -euo pipefail

library=${PHOTO_LIBRARY:-/srv/photos}
archive=${PHOTO_ARCHIVE:-/srv/archive}

if [[ $# -ne 1 || -z $1 || $1 == */* || $1 == .* ]]; then
  echo "usage: archive-album.sh ALBUM" >&2
  exit 2
fi
album=$1

cd "$library"
if [[ ! -d $album || -L $album ]]; then
  echo "no such album: $album" >&2
  exit 1
fi

target=$(mktemp --suffix=.tar.gz "$archive/$album.XXXXXX")
tar -czf "$target" -- "$album"
echo "archived to $target"
