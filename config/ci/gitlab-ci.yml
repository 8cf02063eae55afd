# Copy into .gitlab-ci.yml. It expects lull's sources in third_party/lull, as a submodule or an
# unpacked tarball, and your suite in timing/. Three jobs share the tests and a fourth merges.
.lull:
  image: debian:12
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - apt-get update -q && apt-get install -qy make
    - make -C third_party/lull -j"$(nproc)" setup install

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
