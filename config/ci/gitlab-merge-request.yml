# Copy into .gitlab-ci.yml. It expects your suite in benchmarks/, and that `make` builds what it
# runs. LULL_WHEEL is the path or the URL of the file that lull's `make wheel` gives.
performance:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0 # the merge base must be there
    LULL_WHEEL: third_party/lull-0.1.0-py3-none-manylinux_2_28_x86_64.whl
  script:
    - pip install --no-index "$LULL_WHEEL"
    - >-
      lull compare --build make --max-slowdown 5% --html results.html --junit results.xml
      --markdown results.md "$CI_MERGE_REQUEST_DIFF_BASE_SHA" benchmarks
  artifacts:
    when: always
    expose_as: performance
    paths: [results.html, results.md]
    reports:
      junit: results.xml
