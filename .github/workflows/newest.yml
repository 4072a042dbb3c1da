name: Other versions, systems and browsers

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      QUARTO_FROM: pypi
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - name: Allow the long paths inside quarto-cli
        if: runner.os == 'Windows'
        run: reg add 'HKLM\SYSTEM\CurrentControlSet\Control\FileSystem' /v LongPathsEnabled /t REG_DWORD /d 1 /f
      - name: Install a browser
        run: |
          python -m pip install playwright
          python -m playwright install chromium
      - run: python make.py --newest test

  browsers:
    strategy:
      fail-fast: false
      matrix:
        browser: [firefox, webkit]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      QUARTO_FROM: pypi
      TEST_BROWSER: ${{ matrix.browser }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python make.py setup
      - run: .venv/bin/playwright install --with-deps "$TEST_BROWSER"
      - run: >-
          python make.py test -m "not clipboard" tests/site/test_site.py tests/site/test_labs.py
          tests/site/test_live.py tests/site/test_stored.py

  oldest:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python make.py --oldest test-package
