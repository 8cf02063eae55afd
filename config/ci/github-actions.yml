# Copy to .github/workflows/timing.yml. It expects lull's sources in third_party/lull, as a
# submodule or an unpacked tarball, and your suite in timing/.
name: timing
on: [push, pull_request]
permissions:
  contents: read

jobs:
  timing:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Install lull
        run: |
          make -C third_party/lull -j"$(nproc)" setup all
          sudo make -C third_party/lull install
      - name: Run the tests
        run: >-
          lull -sv --junit results.xml --html results.html
          --markdown "$GITHUB_STEP_SUMMARY" timing
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: timing-results
          path: results.*
