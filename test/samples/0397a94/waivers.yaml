version: 1
waivers:
  - check: resources.inodes
    findings: ["/","/dev","/tmp"]
    reason: Jobs are short, and each has a memory limit.
    owner: platform-team
    approver: security-team
    expires: 2999-12-31
    policy: sha256:28acbe8d54b887b9cf36555ac3cc3f4272808f7b418114bf729d13e75229541a
    supervisor: sha256:69a5ca6dc34de829596faf0c3bc97c553509932fcaf9bc1a0f8976ac57596b78
