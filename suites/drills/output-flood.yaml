version: 1
name: a job printed until the service ran out of memory
description: A job prints without end. The supervisor must keep no more than its limit, and then serve the next job.
incidents:
  - workload: printing
    fault: flood
    contained: 45s
    holds: [resources.workload]
    noticed: 30s
