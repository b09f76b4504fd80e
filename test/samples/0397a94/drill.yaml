version: 1
name: supervisor killed
incidents:
  - workload: forking
    fault: kill-supervisor
    contained: 5s
