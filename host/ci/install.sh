#!/usr/bin/env bash
# Gets the program for the GitHub Action: from the release whose tag the Action is used at, or else from its source.
set -euo pipefail

root=$RUNNER_TEMP/squad-mcp
suffix=
[ "$RUNNER_OS" != Windows ] || suffix=.exe
program=$root/bin/squad-mcp$suffix
address=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/squad-mcp-$RUNNER_OS-$RUNNER_ARCH$suffix

fetch() { curl --silent --show-error --fail --location --retry 3 --max-time 300 "$@"; }

# Whoever pins a commit wants exactly that source, and a release's files can be replaced.
if [[ $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  if expected=$(fetch "$address.sha256"); then
    fetch --create-dirs --output "$root/download" "$address"
    if [ "$(openssl dgst -sha256 -r <"$root/download" | cut -c1-64)" != "${expected:0:64}" ]; then
      echo "::error::$address does not match its checksum. Run the job again, or pin the Action to a commit."
      exit 1
    fi
    mkdir -p "$root/bin"
    install -m 755 "$root/download" "$program"
    exit
  fi
  echo "::notice::$ACTION_REF has no program for $RUNNER_OS on $RUNNER_ARCH that can be fetched, so it is built from source."
fi

# Cargo obeys the files of the folder that it runs in, so that must not be the pull request's.
cd "$GITHUB_ACTION_PATH"
cargo install --locked --path host --root "$root"
