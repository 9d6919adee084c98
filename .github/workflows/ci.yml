name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  chore:
    name: ${{ matrix.chore }} on ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-24.04, chore: test }
          - { system: macos-15, chore: test }
          - { system: windows-2025, chore: test }
          - { system: ubuntu-24.04, chore: cross-check }
          - { system: ubuntu-24.04, chore: wine }
    steps:
      # Tests compare text from the checkout, so its line ends have to stay as they are.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
      - run: rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.chore }}
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # The fixture browser's sandbox needs user namespaces, which Ubuntu withholds.
      - if: runner.os == 'Linux' && matrix.chore == 'test'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo xtask ${{ matrix.chore }}
      - if: matrix.chore == 'test' && !cancelled()
        run: cargo xtask demo
