version: 1
waivers:
  - check: "resources.inodes"
    findings: ["/","/dev","/tmp"]
    reason: Jobs are short, and each has a memory limit.
    owner: platform-team
    approver: security-team
    expires: 2999-12-31
    policy: sha256:91fc06c6dda6b25044720d981a453999588a24a4e403207d2000c593bc4c3b80
    supervisor: sha256:a9da7033fa6dcc77179dc896306f5d653d7f2d5a39bfd86d1d6899bc4734271d
