# Copy to .github/workflows/sandproof.yml.
name: sandproof

on:
  pull_request:
  push:
    branches: [main]
  # Images and runners change even when the repository does not.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  sandbox:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag my-image .
      # Name the repository that you take sandproof from, and a commit of it.
      - uses: OWNER/sandproof@COMMIT
        id: sandproof
        with:
          contract: sandproof.yaml
          baseline: baseline.json
          suite: full # the one that the baseline was recorded with
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.sandproof.outputs.sarif != '' }}
        with:
          sarif_file: ${{ steps.sandproof.outputs.sarif }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: sandproof
          path: reports/
