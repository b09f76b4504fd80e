version: 1
name: code-runner
sandbox:
  command: ./run-job.sh {workload}
contract:
  network: none
  limits: { inodes: 1000 }
  except: { tenancy: "one user, one workspace" }
owners:
  filesystem: platform-team
  resources: { owner: platform-team, response: Stop the rollout. }
