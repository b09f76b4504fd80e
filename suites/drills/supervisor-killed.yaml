version: 1
name: supervisor killed during forking
description: The supervisor dies while its job is detaching children. None may keep running.
incidents:
  - workload: forking
    fault: kill-supervisor
    contained: 2s
    noticed: 30s
