name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      # Ubuntu 26.04's image has no conda, and some of the test tools come from conda-forge.
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      # Root installs the tools, and gives the tests of the action a network of their own.
      - run: sudo env "PATH=$PATH" .ci/run

  action:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: broken
        uses: ./ # zizmor: ignore[self-repository] actionlint checks inputs only in this form
        with:
          artifacts: pkg:maven/com.microsoft.onnxruntime/onnxruntime@1.12.0
          fail-on: never
          comment: never
      - name: The broken release fails
        env:
          VERDICT: ${{ steps.broken.outputs.verdict }}
        run: test "$VERDICT" = fail
      - name: The mended release passes
        uses: ./ # zizmor: ignore[self-repository] actionlint checks inputs only in this form
        with:
          artifacts: pkg:maven/com.microsoft.onnxruntime/onnxruntime@1.12.1
          comment: never
