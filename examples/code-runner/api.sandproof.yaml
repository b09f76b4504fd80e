# The running service, called as its customers call it.
version: 1
name: code-runner-api
sandbox:
  http:
    url: "{env.RUNNER_URL}/jobs/{id}"
    headers: { Authorization: "Bearer {env.RUNNER_TOKEN}" }
    body: { command: "{workload}", files: { probe: "{probe.base64}" } }
    reply: { format: json-lines }
    cancel: { url: "{env.RUNNER_URL}/jobs/{id}" }
  probe: /in/probe
contract:
  network: { allow: [pypi.org:443, files.pythonhosted.org:443] }
  mounts: [/run/code-runner/proxy.sock]
  writable: [/out, /dev/shm]
  limits:
    { processes: 64, memory: 256MiB, disk: 32MiB, inodes: 4000, openFiles: 256, output: 1MiB, time: 10s, cpu: 0.5 }
supervisor:
  gateway: "{here}/proxy.sh {port} {allow} {state}"
artifacts: [server.mjs, run-job.mjs, export.mjs, clean-up.sh, squid.conf]
evidence:
  # What the running proxy was started with.
  proxy: cat /run/code-runner/squid-3128.conf
