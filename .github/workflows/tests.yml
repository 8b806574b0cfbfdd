# The tests on three systems, with the oldest and the newest versions allowed.
# This workflow has not yet been run: the project has been tested on Linux alone.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 5 * * 1" # The newest versions change while the code does not.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        versions: [oldest, newest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # A test installs from this clone's git URL.
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.versions == 'oldest' && '3.11' || '3.14' }}
      - if: matrix.versions == 'oldest'
        run: |
          python .ci/oldest.py > "$RUNNER_TEMP/oldest.txt"
          python -m pip install -e ".[dev]" -c "$RUNNER_TEMP/oldest.txt"
      - if: matrix.versions == 'newest'
        run: python -m pip install -e ".[dev]"
      - run: python -m pytest
