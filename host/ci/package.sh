#!/usr/bin/env bash
# package.sh WHEELS ASSETS: tries the one wheel in WHEELS as a user would, and puts a release's files in ASSETS.
# install.sh finds the program by the name that it gets here.
set -euo pipefail

wheel=$(echo "$1"/*.whl)
assets=$2
trial=$(mktemp -d)
trap 'rm -rf "$trial"' EXIT

python -m pip install --quiet --no-index --target "$trial" "$wheel"
program=$(echo "$trial"/bin/squad-mcp*)
version=$("$program" --version)
if [ "${GITHUB_REF_TYPE:-}" = tag ] && [ "$version" != "squad-mcp ${GITHUB_REF_NAME#v}" ]; then
  echo "::error::The tag is $GITHUB_REF_NAME, but the program is $version. Set the version in Cargo.toml first."
  exit 1
fi
echo 'Drop the table, then back it up.' | SQUAD_MCP_RUN_STATE_DIR=$trial/store "$program" review - --dry-run

name=squad-mcp-$RUNNER_OS-$RUNNER_ARCH
[ "$RUNNER_OS" != Windows ] || name+=.exe
mkdir -p "$assets"
cp "$wheel" "$assets"
cp "$program" "$assets/$name"
openssl dgst -sha256 -r <"$program" | cut -c1-64 >"$assets/$name.sha256"
