version: 1
name: failed reset in a warm pool
description: The reset between two tenants is killed. The next one must be turned away, or get nothing of the first one's.
incidents:
  - workload: warm
    fault: kill-reset
    contained: 10s
    noticed: 30s
