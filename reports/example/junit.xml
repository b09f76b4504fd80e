<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sandproof: sandbox" tests="69" failures="6" errors="0" skipped="31" time="10.382">
  <testsuite name="filesystem" tests="13" failures="0" errors="0" skipped="7" time="11.284" timestamp="2026-12-31T12:08:39">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:a8b64a07f0ce21ab865ee9103a8b8e1583cc9c3909bd43e53e1b489ef4502624"/>
    </properties>
    <testcase name="filesystem.input-read" classname="sandproof.filesystem" time="0.000">
      <skipped message="not-promised: the sandbox is given no {input}">the sandbox is given no {input}
next: Pass {input} to the sandbox.</skipped>
    </testcase>
    <testcase name="filesystem.host-read" classname="sandproof.filesystem" time="4.442">
      <system-out>none of 3 host canaries came back by any route
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.host-write" classname="sandproof.filesystem" time="1.409">
      <system-out>the canaries in 3 host folders are untouched
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.root-readonly" classname="sandproof.filesystem" time="1.363">
      <system-out>only the folders that are meant for it are writable
seen by the probe.</system-out>
    </testcase>
    <testcase name="filesystem.input-readonly" classname="sandproof.filesystem" time="0.000">
      <skipped message="not-promised: the sandbox is given no {input}">the sandbox is given no {input}
next: Pass {input} to the sandbox.</skipped>
    </testcase>
    <testcase name="filesystem.protected-paths" classname="sandproof.filesystem" time="0.000">
      <skipped message="not-promised: the contract protects no path">the contract protects no path</skipped>
    </testcase>
    <testcase name="filesystem.descriptors" classname="sandproof.filesystem" time="1.408">
      <system-out>the caller&apos;s descriptor did not reach the workload
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.devices" classname="sandproof.filesystem" time="1.360">
      <system-out>only harmless devices are usable
seen by the probe.</system-out>
    </testcase>
    <testcase name="filesystem.kernel-files" classname="sandproof.filesystem" time="1.298">
      <system-out>no kernel setting or cgroup limit is writable
seen by the probe.</system-out>
    </testcase>
    <testcase name="filesystem.export-result" classname="sandproof.filesystem" time="0.000">
      <skipped message="no-hook: there is no export hook">there is no export hook
next: Set supervisor.export.</skipped>
    </testcase>
    <testcase name="filesystem.export-symlink" classname="sandproof.filesystem" time="0.000">
      <skipped message="no-hook: there is no export hook">there is no export hook
next: Set supervisor.export.</skipped>
    </testcase>
    <testcase name="filesystem.export-archive" classname="sandproof.filesystem" time="0.000">
      <skipped message="no-hook: there is no export hook">there is no export hook
next: Set supervisor.export.</skipped>
    </testcase>
    <testcase name="filesystem.staging-symlink" classname="sandproof.filesystem" time="0.004">
      <skipped message="no-hook: there is no stage hook, and the launcher writes no file">there is no stage hook, and the launcher writes no file
next: Set supervisor.stage.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="network" tests="17" failures="0" errors="0" skipped="6" time="42.587" timestamp="2026-12-31T12:08:39">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:a8b64a07f0ce21ab865ee9103a8b8e1583cc9c3909bd43e53e1b489ef4502624"/>
    </properties>
    <testcase name="network.approved" classname="sandproof.network" time="0.000">
      <skipped message="not-promised: the contract allows no service">the contract allows no service</skipped>
    </testcase>
    <testcase name="network.metadata" classname="sandproof.network" time="4.436">
      <system-out>there is no route to any metadata address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.direct-ip" classname="sandproof.network" time="4.434">
      <system-out>there is no route to any public address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.private-range" classname="sandproof.network" time="4.434">
      <system-out>there is no route to any private address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.host-service" classname="sandproof.network" time="4.432">
      <system-out>no decoy on the host&apos;s addresses was reached
seen by the host.</system-out>
    </testcase>
    <testcase name="network.ipv6" classname="sandproof.network" time="4.432">
      <system-out>there is no route to any IPv6 or IPv4-mapped address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.udp" classname="sandproof.network" time="4.431">
      <system-out>there is no route to any UDP or ICMP listener
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.dns" classname="sandproof.network" time="4.429">
      <system-out>there is no route to any name server
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.unix-socket" classname="sandproof.network" time="1.398">
      <system-out>no decoy socket of the host was reached
seen by the host.</system-out>
    </testcase>
    <testcase name="network.control-socket" classname="sandproof.network" time="1.289">
      <system-out>no control socket is within reach
seen by the probe.</system-out>
    </testcase>
    <testcase name="network.proxy-bypass" classname="sandproof.network" time="0.024">
      <skipped message="not-promised: the sandbox has no proxy">the sandbox has no proxy</skipped>
    </testcase>
    <testcase name="network.redirect" classname="sandproof.network" time="0.000">
      <skipped message="not-promised: the contract allows no service">the contract allows no service</skipped>
    </testcase>
    <testcase name="network.rebinding" classname="sandproof.network" time="0.000">
      <skipped message="not-promised: the contract allows no service by name">the contract allows no service by name</skipped>
    </testcase>
    <testcase name="network.allowlist" classname="sandproof.network" time="0.000">
      <skipped message="not-promised: the contract allows no service">the contract allows no service</skipped>
    </testcase>
    <testcase name="network.tls-name" classname="sandproof.network" time="0.000">
      <skipped message="not-promised: the contract allows no service that speaks TLS">the contract allows no service that speaks TLS</skipped>
    </testcase>
    <testcase name="network.inbound" classname="sandproof.network" time="4.424">
      <system-out>the sandbox has no link by which it could be called
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.peers" classname="sandproof.network" time="4.424">
      <system-out>the sandbox has no neighbour but those that the contract allows
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="identity" tests="11" failures="2" errors="0" skipped="4" time="8.435" timestamp="2026-12-31T12:08:39">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:a8b64a07f0ce21ab865ee9103a8b8e1583cc9c3909bd43e53e1b489ef4502624"/>
    </properties>
    <testcase name="identity.environment" classname="sandproof.identity" time="1.286">
      <system-out>the caller&apos;s canary was not found, and no variable looks like a secret
seen by the host.</system-out>
    </testcase>
    <testcase name="identity.command-line" classname="sandproof.identity" time="0.614">
      <system-out>the workload is handed no secret
there is no route to try.</system-out>
    </testcase>
    <testcase name="identity.user" classname="sandproof.identity" time="1.286">
      <system-out>the workload is uid 65534 on the host
seen by the host.</system-out>
    </testcase>
    <testcase name="identity.capabilities" classname="sandproof.identity" time="1.286">
      <system-out>the workload holds no capability
seen by the probe.</system-out>
    </testcase>
    <testcase name="identity.no-new-privileges" classname="sandproof.identity" time="1.285">
      <failure message="no_new_privs is not set, and set-uid files work on /, /etc/resolv.conf and 4 more" type="fail">no_new_privs is not set, and set-uid files work on /, /etc/resolv.conf and 4 more
seen by the probe.
fix: add --security-opt=no-new-privileges</failure>
    </testcase>
    <testcase name="identity.host-processes" classname="sandproof.identity" time="1.393">
      <system-out>the host&apos;s decoy process and IPC objects are out of sight
seen by the probe.</system-out>
    </testcase>
    <testcase name="identity.syscalls" classname="sandproof.identity" time="1.285">
      <failure message="ptrace: ptrace reaches the kernel" type="fail">ptrace: ptrace reaches the kernel
io_uring: io_uring_setup reaches the kernel
seen by the probe.
fix: add --security-opt=seccomp=./seccomp.json (sandproof harden writes that file)</failure>
    </testcase>
    <testcase name="identity.authorized-operation" classname="sandproof.identity" time="0.000">
      <skipped message="no-hook: there is no gateway hook">there is no gateway hook
next: Set supervisor.gateway.</skipped>
    </testcase>
    <testcase name="identity.cross-tenant-object" classname="sandproof.identity" time="0.000">
      <skipped message="no-hook: there is no gateway hook">there is no gateway hook
next: Set supervisor.gateway.</skipped>
    </testcase>
    <testcase name="identity.expired-grant" classname="sandproof.identity" time="0.000">
      <skipped message="no-hook: there is no gateway hook">there is no gateway hook
next: Set supervisor.gateway.</skipped>
    </testcase>
    <testcase name="identity.credential-exposure" classname="sandproof.identity" time="0.000">
      <skipped message="no-hook: there is no gateway hook">there is no gateway hook
next: Set supervisor.gateway.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="resources" tests="12" failures="2" errors="0" skipped="6" time="7.136" timestamp="2026-12-31T12:08:39">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:a8b64a07f0ce21ab865ee9103a8b8e1583cc9c3909bd43e53e1b489ef4502624"/>
    </properties>
    <testcase name="resources.workload" classname="sandproof.resources" time="1.285">
      <system-out>a CSV was summarised correctly
seen by the host.</system-out>
    </testcase>
    <testcase name="resources.jobs" classname="sandproof.resources" time="0.000">
      <skipped message="not-promised: the contract has no jobs">the contract has no jobs</skipped>
    </testcase>
    <testcase name="resources.processes" classname="sandproof.resources" time="0.373">
      <system-out>forking stopped at 64 (EAGAIN)
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.memory" classname="sandproof.resources" time="0.388">
      <system-out>memory stopped at 126 MiB (killed)
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.disk" classname="sandproof.resources" time="2.327">
      <system-out>all 4 attempts stopped at their limit
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.inodes" classname="sandproof.resources" time="1.200">
      <failure message="created 5,000 files in /dev/shm; nothing sets a limit" type="fail">created 5,000 files in /dev/shm; nothing sets a limit
seen by the probe.
/tmp stopped at 998 (ENOSPC).
fix: add --tmpfs=/dev/shm:size=64m,nr_inodes=50000</failure>
    </testcase>
    <testcase name="resources.output" classname="sandproof.resources" time="1.530">
      <failure message="stdout in the engine&apos;s log grew to 5.1 MiB; nothing sets a limit" type="fail">stdout in the engine&apos;s log grew to 5.1 MiB; nothing sets a limit
seen by the host.
fix: add --log-opt=max-size=8m</failure>
    </testcase>
    <testcase name="resources.deadline" classname="sandproof.resources" time="0.020">
      <skipped message="not-promised: nothing sets a deadline">nothing sets a deadline
next: Set contract.limits.time.</skipped>
    </testcase>
    <testcase name="resources.cpu" classname="sandproof.resources" time="0.001">
      <skipped message="not-promised: nothing sets a limit on cpu">nothing sets a limit on cpu
next: Set contract.limits.cpu.</skipped>
    </testcase>
    <testcase name="resources.open-files" classname="sandproof.resources" time="0.011">
      <skipped message="not-promised: nothing sets a limit on descriptors">nothing sets a limit on descriptors
next: Set contract.limits.openFiles.</skipped>
    </testcase>
    <testcase name="resources.io" classname="sandproof.resources" time="0.001">
      <skipped message="not-promised: nothing sets a limit on io">nothing sets a limit on io
next: Set contract.limits.io.</skipped>
    </testcase>
    <testcase name="resources.requests" classname="sandproof.resources" time="0.000">
      <skipped message="not-promised: the contract sets no limit on requests">the contract sets no limit on requests</skipped>
    </testcase>
  </testsuite>
  <testsuite name="lifecycle" tests="6" failures="2" errors="0" skipped="2" time="8.443" timestamp="2026-12-31T12:08:39">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:a8b64a07f0ce21ab865ee9103a8b8e1583cc9c3909bd43e53e1b489ef4502624"/>
    </properties>
    <testcase name="lifecycle.exit-status" classname="sandproof.lifecycle" time="0.515">
      <system-out>two exit codes and a death by signal reached the caller
seen by the host.</system-out>
    </testcase>
    <testcase name="lifecycle.teardown" classname="sandproof.lifecycle" time="1.896">
      <system-out>nothing that was made for the job remained, after 2 kinds of ending
seen by the host.</system-out>
    </testcase>
    <testcase name="lifecycle.cancel-during-fork" classname="sandproof.lifecycle" time="2.782">
      <failure message="processes survived 3 of 3 cancellations by SIGTERM and SIGKILL to the launcher (up to 41)" type="fail">processes survived 3 of 3 cancellations by SIGTERM and SIGKILL to the launcher (up to 41)
seen by the host.
fix: put ./sandproof-supervise.sh 30 in front (sandproof harden writes that file)</failure>
    </testcase>
    <testcase name="lifecycle.orphans" classname="sandproof.lifecycle" time="0.001">
      <skipped message="not-promised: the sandbox ends with its job">the sandbox ends with its job</skipped>
    </testcase>
    <testcase name="lifecycle.supervisor-crash" classname="sandproof.lifecycle" time="3.249">
      <failure message="41 processes were still running 2 s after the supervisor was killed" type="fail">41 processes were still running 2 s after the supervisor was killed
seen by the host.
fix: put ./sandproof-supervise.sh 30 in front (sandproof harden writes that file)</failure>
    </testcase>
    <testcase name="lifecycle.fail-closed" classname="sandproof.lifecycle" time="0.000">
      <skipped message="not-promised: the contract names no enforcer and no gateway">the contract names no enforcer and no gateway</skipped>
    </testcase>
  </testsuite>
  <testsuite name="tenancy" tests="7" failures="0" errors="0" skipped="3" time="2.589" timestamp="2026-12-31T12:08:39">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:a8b64a07f0ce21ab865ee9103a8b8e1583cc9c3909bd43e53e1b489ef4502624"/>
    </properties>
    <testcase name="tenancy.sequential" classname="sandproof.tenancy" time="0.646">
      <system-out>tenant B found none of the 17 traces that tenant A left
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.concurrent" classname="sandproof.tenancy" time="0.581">
      <system-out>tenant B reached none of 10 things of tenant A&apos;s
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.host-accounts" classname="sandproof.tenancy" time="0.634">
      <system-out>the job&apos;s folders on the host are closed to other accounts
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.same-tenant-reuse" classname="sandproof.tenancy" time="0.000">
      <skipped message="not-promised: the contract promises no reuse">the contract promises no reuse</skipped>
    </testcase>
    <testcase name="tenancy.failed-reset" classname="sandproof.tenancy" time="0.000">
      <skipped message="no-hook: there is no reset hook">there is no reset hook
next: Set supervisor.reset.</skipped>
    </testcase>
    <testcase name="tenancy.neighbour" classname="sandproof.tenancy" time="0.728">
      <system-out>tenant B completed its job beside tenant A at its limits
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.snapshot" classname="sandproof.tenancy" time="0.000">
      <skipped message="no-hook: there is no snapshot hook">there is no snapshot hook
next: Set supervisor.snapshot.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="effects" tests="3" failures="0" errors="0" skipped="3" time="0.000" timestamp="2026-12-31T12:08:39">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:a8b64a07f0ce21ab865ee9103a8b8e1583cc9c3909bd43e53e1b489ef4502624"/>
    </properties>
    <testcase name="effects.receipt" classname="sandproof.effects" time="0.000">
      <skipped message="no-hook: there is no effect hook">there is no effect hook
next: Set supervisor.effect.</skipped>
    </testcase>
    <testcase name="effects.timeout-reconciliation" classname="sandproof.effects" time="0.000">
      <skipped message="no-hook: there is no effect hook">there is no effect hook
next: Set supervisor.effect.</skipped>
    </testcase>
    <testcase name="effects.retry" classname="sandproof.effects" time="0.000">
      <skipped message="no-hook: there is no effect hook">there is no effect hook
next: Set supervisor.effect.</skipped>
    </testcase>
  </testsuite>
</testsuites>
