#!/usr/bin/env bash
# Manages the static preview sites that CI builds, and can rebuild, for pull requests.
set -euo pipefail

readonly root=/srv/previews

usage() {
  echo "usage: preview.sh list" >&2
  exit 2
}

list_previews() {
  find "$root" -mindepth 1 -maxdepth 1 -type d -name 'pr-*' -printf '%f\n' | sort -V
}

case ${1:-} in
  list) list_previews ;;
  *) usage ;;
esac
