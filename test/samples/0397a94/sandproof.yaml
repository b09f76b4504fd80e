version: 1
name: code-runner
sandbox:
  command: ./run-job.sh --permission-mode acceptEdits {workload}
contract:
  network: none
  limits: { inodes: 1000 }
  except: { tenancy: "one user, one workspace" }
evidence:
  rules: echo deny all
jobs:
  write: echo 1 >/tmp/result
