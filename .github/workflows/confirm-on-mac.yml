name: Confirm on a Mac

on:
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * 1" # the runners' macOS changes even when this repository does not
  workflow_dispatch:

permissions: {}

concurrency:
  group: confirm-on-mac-${{ github.ref }}
  cancel-in-progress: true

jobs:
  confirm:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-26]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
      - run: python -m pip install .
      - name: Set each prediction against a real load, codesign and spctl
        run: python .github/scripts/confirm_on_mac.py
