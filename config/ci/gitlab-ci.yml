# Copy into .gitlab-ci.yml. It expects your suite in timing/. LULL_WHEEL is the path or the URL of
# the file that lull's `make wheel` gives. Three jobs share the tests and a fourth merges.
.lull:
  image: python:3.12
  variables:
    LULL_WHEEL: third_party/lull-0.1.0-py3-none-manylinux_2_28_x86_64.whl
  before_script:
    - pip install --no-index "$LULL_WHEEL"

timing:
  extends: .lull
  parallel: 3
  script:
    - >-
      lull -sv --num-shards "$CI_NODE_TOTAL" --run-shard "$CI_NODE_INDEX"
      -o "shard-$CI_NODE_INDEX.json" timing
  artifacts:
    when: always
    paths: [shard-*.json]

timing-report:
  extends: .lull
  needs: [timing]
  when: always
  script:
    - lull merge -sv --junit results.xml --html results.html shard-*.json
  artifacts:
    when: always
    paths: [results.html]
    reports:
      junit: results.xml
