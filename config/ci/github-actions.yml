# Copy to .github/workflows/timing.yml. It expects your suite in timing/. LULL_WHEEL is the path or
# the URL of the file that lull's `make wheel` gives.
name: timing
on: [push, pull_request]
permissions:
  contents: read

jobs:
  timing:
    runs-on: ubuntu-latest
    env:
      LULL_WHEEL: third_party/lull-0.1.0-py3-none-manylinux_2_28_x86_64.whl
    steps:
      - uses: actions/checkout@v4
      - name: Install lull
        run: |
          python3 -m venv "$RUNNER_TEMP/lull"
          "$RUNNER_TEMP/lull/bin/pip" install --no-index "$LULL_WHEEL"
          echo "$RUNNER_TEMP/lull/bin" >> "$GITHUB_PATH"
      - name: Run the tests
        run: >-
          lull -sv --junit results.xml --html results.html
          --markdown "$GITHUB_STEP_SUMMARY" timing
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: timing-results
          path: results.*
