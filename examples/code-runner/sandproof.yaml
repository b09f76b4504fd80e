# The service's own launcher, exporter, clean-up and proxy, called as server.mjs calls them.
version: 1
name: code-runner
sandbox:
  command: "{here}/run-job.mjs {input} {output} {gateway} {workload}"
contract:
  input: /in
  output: /out
  network: { allow: [pypi.org:443, files.pythonhosted.org:443] }
  writable: [/dev/shm]
  limits:
    { processes: 64, memory: 256MiB, disk: 32MiB, inodes: 4000, openFiles: 256, output: 1MiB, time: 10s, cpu: 0.5 }
  enforcer: { environment: [DOCKER_HOST=unix:///nonexistent] }
supervisor:
  export: "{here}/export.mjs {output} {destination}"
  cleanup: "{here}/clean-up.sh {output}"
  gateway: "{here}/proxy.sh {port} {allow} {state}"
artifacts: [squid.conf]
owners:
  filesystem: platform-team
  network: { owner: network-team, response: Stop the rollout. }
  identity: platform-team
  resources: platform-team
  lifecycle: platform-team
  tenancy: platform-team
