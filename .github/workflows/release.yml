# A tag such as v0.1.0 makes a GitHub release with a wheel and a bare program for each platform. Started by hand, it only builds.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # On Linux it builds in a container with an old C library, so that the program runs on most distributions.
      - uses: PyO3/maturin-action@v1
        with:
          args: --profile dist --out dist
          manylinux: "2_28"
          rust-toolchain: "1.95"
      - run: bash host/ci/package.sh dist assets
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: assets
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
