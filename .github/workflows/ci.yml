name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    name: Test on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Everything
        if: runner.os == 'Linux'
        run: cargo xtask test --all
      - name: The libraries
        if: runner.os != 'Linux'
        # The other packages' tests need Unix, and most of them Linux.
        run: >-
          cargo test --locked --workspace --no-fail-fast
          --exclude frugal --exclude measure --exclude probe --exclude rig --exclude spend --exclude xtask
      - name: Installing, and the bundles on real hosts
        if: runner.os == 'macOS'
        run: |
          cargo test --locked --package frugal --test install
          cargo test --locked --package xtask --test bundles -- --include-ignored

  build:
    name: Build the release on ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Linux, Windows and the main package
        if: runner.os == 'Linux'
        run: |
          rustup target add {x86_64,aarch64}-unknown-linux-musl x86_64-pc-windows-gnu
          python3 -m venv "$RUNNER_TEMP/zig"
          PATH="$RUNNER_TEMP/zig/bin:$PATH"
          pip install ziglang==0.17.1 cargo-zigbuild==0.24.1
          cargo xtask dist --target linux-x64 --target linux-arm64 --target win32-x64
      - name: macOS
        if: runner.os == 'macOS'
        run: |
          rustup target add {x86_64,aarch64}-apple-darwin
          cargo xtask dist --target darwin-arm64 --target darwin-x64
          rm target/dist/opencode-frugal-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: built-on-${{ matrix.os }}
          path: target/dist
          if-no-files-found: error

  try:
    name: Try the release on ${{ matrix.os }}
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, os: ubuntu-24.04 }
          - { platform: linux-arm64, os: ubuntu-24.04-arm }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: win32-x64, os: windows-2025 }
          - { platform: win32-x64, os: windows-11-arm }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          path: release
          merge-multiple: true
      - run: npm install --offline --prefix trial ./release/opencode-frugal-[0-9]*.tgz ./release/opencode-frugal-"$PLATFORM"-*.tgz
      - run: npx --no -- opencode-frugal --version
        working-directory: trial
      - run: node xtask/tests/platforms/smoke.js trial/node_modules/opencode-frugal

  publish:
    name: Publish
    if: github.ref_type == 'tag'
    needs: [test, try]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          path: release
          merge-multiple: true
      - name: To npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          bash .github/publish.sh "${GITHUB_REF_NAME#v}" release
      - name: To GitHub
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          kind=()
          if [[ $GITHUB_REF_NAME == *-* ]]; then kind=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "${kind[@]}" release/frugal-*
