name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      # .ci/run would install this itself, but only as root.
      - run: sudo apt-get update && sudo apt-get install -y wordnet-base chromium
      - run: .ci/run

  # What an analyst does: the tutorial from the light wheel, and what differs between systems.
  laptops:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install uv
      - run: uv sync --locked
      - run: uv run pytest -m "slow or not slow" tests/test_systems.py tests/decisions/test_synced_folder.py
      - run: uv run pytest -m slow tests/pipeline/test_tutorial.py -k wheel
