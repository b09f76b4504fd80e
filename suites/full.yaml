description: Every check.
checks: all
