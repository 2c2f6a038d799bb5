name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: Lint and types
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements-dev.lock
      # The types are checked for all three systems.
      - run: python dev.py check
      - run: .ci/wheels

  test:
    name: Tests (${{ matrix.os }}, Python ${{ matrix.python }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The upgrade test installs an earlier commit.
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements-dev.lock

      # Every runner comes with pwsh. Tests of a program that is missing are skipped.
      - name: Install shells, programs and a keyring
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends \
            zsh zsh-autosuggestions fish vim less htop tmux dbus gnome-keyring \
            xvfb xdotool trayer desktop-file-utils libglib2.0-bin openssh-server sqlite3 \
            postgresql redis-server ruby ipython3 gdb bubblewrap
          # Ubuntu keeps bubblewrap from making a user namespace.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Install shells and programs, and put bash 3.2 first on PATH
        if: runner.os == 'macOS'
        run: |
          brew install fish htop starship tmux zsh-autosuggestions
          mkdir "$RUNNER_TEMP/bin"
          ln -s /bin/bash "$RUNNER_TEMP/bin/bash"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
          echo DINOTTY_TEST_BASH_3=/bin/bash >> "$GITHUB_ENV"
          /bin/bash --version | grep 'version 3\.2'

      - name: Unlock a keychain for the tests
        if: runner.os == 'macOS'
        run: |
          security create-keychain -p test tests.keychain
          security set-keychain-settings tests.keychain
          security list-keychains -d user -s tests.keychain
          security default-keychain -d user -s tests.keychain
          security unlock-keychain -p test tests.keychain

      # Its tests would be skipped in silence if it were missing.
      - name: Check that Windows PowerShell 5.1 is there
        if: runner.os == 'Windows'
        shell: powershell
        run: if ($PSVersionTable.PSVersion.Major -ne 5) { exit 1 }

      - run: python dev.py test
