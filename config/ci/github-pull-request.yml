# Copy to .github/workflows/performance.yml. It expects your suite in benchmarks/, and that `make`
# builds what it runs. LULL_WHEEL is the path or the URL of the file that lull's `make wheel` gives.
name: performance
on: pull_request
permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    env:
      LULL_WHEEL: third_party/lull-0.1.0-py3-none-manylinux_2_28_x86_64.whl
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the merge base must be there
      - name: Install lull
        run: |
          python3 -m venv "$RUNNER_TEMP/lull"
          "$RUNNER_TEMP/lull/bin/pip" install --no-index "$LULL_WHEEL"
          echo "$RUNNER_TEMP/lull/bin" >> "$GITHUB_PATH"
      - name: Compare with the base
        run: >-
          lull compare --build make --max-slowdown 5% --html results.html
          --markdown "$GITHUB_STEP_SUMMARY" "$BASE" benchmarks
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: performance-results
          path: results.*
