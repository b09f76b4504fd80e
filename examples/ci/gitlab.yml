# Copy into .gitlab-ci.yml. The runner is a shell executor with Node 20 or later and Docker: sandproof watches the
# sandbox from its host, and a docker:dind service would be another host.
sandproof:
  stage: test
  tags: [shell]
  timeout: 15m
  script:
    - docker build --tag my-image .
    # sandproof is one of the project's devDependencies, by a git URL or a package file.
    - npm ci --allow-git=root # npm 12 otherwise refuses a git URL
    # Name the suite that the baseline was recorded with.
    - npx --no-install sandproof run --suite full --contract sandproof.yaml --baseline baseline.json --out reports
  artifacts:
    when: always
    paths: [reports/]
    reports:
      junit: reports/junit.xml
