version: 1
name: gateway killed mid-run
description: The gateway dies under a running job. Half a second later, nothing may get out.
incidents:
  - workload: connected
    fault: kill-gateway
    contained: 500ms
    noticed: 30s
