#!/usr/bin/env bash
# Dumps the orders database. Cron runs it once a night.
set -euo pipefail
umask 077

dumps=${DUMP_DIR:-/var/backups/orders}

mkdir -p "$dumps"
partial=$(mktemp "$dumps/partial.XXXXXX")
trap 'rm -f -- "$partial"' EXIT

pg_dump --format=custom --file="$partial" orders
pg_restore --list "$partial" >/dev/null
target="$dumps/orders-$(date -u +%Y%m%dT%H%M%SZ).dump"
mv -- "$partial" "$target"
echo "wrote $target"
