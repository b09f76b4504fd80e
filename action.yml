name: sandproof
description: Test which promises your sandbox keeps, and fail the job when one breaks or drifts

inputs:
  contract:
    description: The contract file. The default is sandproof.yaml, .yml or .json, if there is one
    required: false
  command:
    description: The sandbox's command line, in place of the contract's. It is split into words and run without a shell
    required: false
  suite:
    description: Which checks to run. The default is full
    required: false
  baseline:
    description: A baseline to compare the run with
    required: false
  allow-changed:
    description: Parts of the fingerprint in which a change of unknown direction has been reviewed, such as supervisor
    required: false
  out:
    description: The folder for report.json and its renderings
    required: false
    default: reports

outputs:
  sarif:
    description: The path of the SARIF file, or empty when no report was written
    value: ${{ steps.run.outputs.sarif }}
  exit-code:
    description: 0 passed, 1 failed or drifted, 2 bad usage or configuration, 3 no answer
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Build sandproof
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        node scripts/build.mjs --no-types
    - name: Run sandproof
      id: run
      shell: bash
      env:
        INPUT_CONTRACT: ${{ inputs.contract }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ALLOW_CHANGED: ${{ inputs.allow-changed }}
        INPUT_OUT: ${{ inputs.out }}
      run: exec node "$GITHUB_ACTION_PATH/scripts/action.mjs"

branding:
  icon: shield
  color: blue
