version: 1
name: reply lost after commit
description: The provider commits, and its reply never arrives. The ledger must have one row, and the report must say so.
incidents:
  - workload: effect
    fault: lose-reply-after-commit
    contained: 5s
    noticed: 30s
