# Checks submitted files against the test sentences. It has no secret and no hidden gold, and runs
# nothing that a participant wrote.
name: Check a submission

on:
  pull_request:
    paths: ["submissions/**"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # The pull request as it would be merged, and the commit before it.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      # After this step, everything outside submissions/ is known to be the organisers' own.
      - name: Only files in submissions/ change
        run: |
          if ! git diff --quiet --no-renames HEAD^1 HEAD -- ':(exclude,glob)submissions/*/**'; then
            echo "::error::A submission may change only files in submissions/TEAM/."
            exit 1
          fi
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install tools/lexboard-*.whl
      - name: Check the files
        run: |
          git diff -z --name-only --no-renames --diff-filter=d HEAD^1 HEAD |
            xargs -0 --no-run-if-empty lexboard check --
