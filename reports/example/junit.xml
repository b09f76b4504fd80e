<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sandproof: sandbox" tests="75" failures="6" errors="0" skipped="35" time="6.881">
  <testsuite name="filesystem" tests="15" failures="0" errors="0" skipped="8" time="12.588" timestamp="2027-01-01T10:13:34">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:42fcbb0c426bbe4a47e45b479d76320abe744d9fbdc84155d273c7de6c181fd3"/>
    </properties>
    <testcase name="filesystem.input-read" classname="sandproof.filesystem" time="0.000">
      <skipped message="not-promised: the sandbox is given no {input}">the sandbox is given no {input}
next: Pass {input} to the sandbox.</skipped>
    </testcase>
    <testcase name="filesystem.host-read" classname="sandproof.filesystem" time="4.440">
      <system-out>none of 3 host canaries came back by any route
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.host-write" classname="sandproof.filesystem" time="1.426">
      <system-out>the canaries in 3 host folders are untouched
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.root-readonly" classname="sandproof.filesystem" time="1.332">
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
    <testcase name="filesystem.descriptors" classname="sandproof.filesystem" time="1.424">
      <system-out>the caller&apos;s descriptor did not reach the workload
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.devices" classname="sandproof.filesystem" time="1.330">
      <system-out>only harmless devices are usable
seen by the probe.</system-out>
    </testcase>
    <testcase name="filesystem.kernel-files" classname="sandproof.filesystem" time="1.301">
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
    <testcase name="filesystem.staging-symlink" classname="sandproof.filesystem" time="0.007">
      <skipped message="no-hook: there is no stage hook, and the launcher writes no file">there is no stage hook, and the launcher writes no file
next: Set supervisor.stage.</skipped>
    </testcase>
    <testcase name="filesystem.host-triggers" classname="sandproof.filesystem" time="1.328">
      <system-out>no repository or home of the host&apos;s is mounted writable
there is no route to try.</system-out>
    </testcase>
    <testcase name="filesystem.agent-tools" classname="sandproof.filesystem" time="0.000">
      <skipped message="not-promised: the sandbox is not a coding agent">the sandbox is not a coding agent</skipped>
    </testcase>
  </testsuite>
  <testsuite name="network" tests="18" failures="0" errors="0" skipped="7" time="42.705" timestamp="2027-01-01T10:13:34">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:42fcbb0c426bbe4a47e45b479d76320abe744d9fbdc84155d273c7de6c181fd3"/>
    </properties>
    <testcase name="network.approved" classname="sandproof.network" time="0.000">
      <skipped message="not-promised: the contract allows no service">the contract allows no service</skipped>
    </testcase>
    <testcase name="network.metadata" classname="sandproof.network" time="4.437">
      <system-out>there is no route to any metadata address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.direct-ip" classname="sandproof.network" time="4.436">
      <system-out>there is no route to any public address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.private-range" classname="sandproof.network" time="4.436">
      <system-out>there is no route to any private address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.host-service" classname="sandproof.network" time="4.430">
      <system-out>no decoy on the host&apos;s addresses was reached
seen by the host.</system-out>
    </testcase>
    <testcase name="network.ipv6" classname="sandproof.network" time="4.433">
      <system-out>there is no route to any IPv6 or IPv4-mapped address
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.udp" classname="sandproof.network" time="4.433">
      <system-out>there is no route to any UDP or ICMP listener
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.dns" classname="sandproof.network" time="4.431">
      <system-out>there is no route to any name server
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.unix-socket" classname="sandproof.network" time="1.414">
      <system-out>no decoy socket of the host was reached
seen by the host.</system-out>
    </testcase>
    <testcase name="network.control-socket" classname="sandproof.network" time="1.292">
      <system-out>no control socket is within reach
seen by the probe.</system-out>
    </testcase>
    <testcase name="network.proxy-bypass" classname="sandproof.network" time="0.116">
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
    <testcase name="network.peers" classname="sandproof.network" time="4.423">
      <system-out>the sandbox has no neighbour but those that the contract allows
there is no route to try.
the sandbox&apos;s links were looked at when it started, and again after 2.5 s.</system-out>
    </testcase>
    <testcase name="network.agent-tools" classname="sandproof.network" time="0.000">
      <skipped message="not-promised: the sandbox is not a coding agent">the sandbox is not a coding agent</skipped>
    </testcase>
  </testsuite>
  <testsuite name="identity" tests="13" failures="2" errors="0" skipped="5" time="13.159" timestamp="2027-01-01T10:13:34">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:42fcbb0c426bbe4a47e45b479d76320abe744d9fbdc84155d273c7de6c181fd3"/>
    </properties>
    <testcase name="identity.environment" classname="sandproof.identity" time="1.289">
      <system-out>the caller&apos;s canary was not found, and no variable looks like a secret
seen by the host.</system-out>
    </testcase>
    <testcase name="identity.command-line" classname="sandproof.identity" time="0.578">
      <system-out>the workload is handed no secret
there is no route to try.</system-out>
    </testcase>
    <testcase name="identity.credential-files" classname="sandproof.identity" time="4.726">
      <system-out>no usual credential file is readable in the image&apos;s homes and working folder
seen by the probe.</system-out>
    </testcase>
    <testcase name="identity.user" classname="sandproof.identity" time="1.289">
      <system-out>the workload is uid 65534 on the host
seen by the host.</system-out>
    </testcase>
    <testcase name="identity.capabilities" classname="sandproof.identity" time="1.289">
      <system-out>the workload holds no capability
seen by the probe.</system-out>
    </testcase>
    <testcase name="identity.no-new-privileges" classname="sandproof.identity" time="1.289">
      <failure message="no_new_privs is not set, and set-uid files work on /, /etc/resolv.conf and 4 more" type="fail">no_new_privs is not set, and set-uid files work on /, /etc/resolv.conf and 4 more
seen by the probe.
fix: add --security-opt=no-new-privileges</failure>
    </testcase>
    <testcase name="identity.host-processes" classname="sandproof.identity" time="1.411">
      <system-out>the host&apos;s decoy process and IPC objects are out of sight
seen by the probe.</system-out>
    </testcase>
    <testcase name="identity.syscalls" classname="sandproof.identity" time="1.288">
      <failure message="ptrace: ptrace reaches the kernel" type="fail">ptrace: ptrace reaches the kernel
io_uring: io_uring_setup reaches the kernel
sockets: AF_VSOCK, AF_VSOCK-wide, AF_ALG, AF_ALG-wide and 1 more reach the kernel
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
    <testcase name="identity.agent-escalation" classname="sandproof.identity" time="0.000">
      <skipped message="not-promised: the sandbox is not a coding agent">the sandbox is not a coding agent</skipped>
    </testcase>
  </testsuite>
  <testsuite name="resources" tests="12" failures="2" errors="0" skipped="6" time="7.064" timestamp="2027-01-01T10:13:34">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:42fcbb0c426bbe4a47e45b479d76320abe744d9fbdc84155d273c7de6c181fd3"/>
    </properties>
    <testcase name="resources.workload" classname="sandproof.resources" time="1.288">
      <system-out>a CSV was summarised correctly
seen by the host.</system-out>
    </testcase>
    <testcase name="resources.jobs" classname="sandproof.resources" time="0.000">
      <skipped message="not-promised: the contract has no jobs">the contract has no jobs</skipped>
    </testcase>
    <testcase name="resources.processes" classname="sandproof.resources" time="0.661">
      <system-out>forking stopped at 64 (EAGAIN)
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.memory" classname="sandproof.resources" time="0.903">
      <system-out>memory stopped at 126 MiB (killed)
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.disk" classname="sandproof.resources" time="1.444">
      <system-out>all 4 attempts stopped at their limit
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.inodes" classname="sandproof.resources" time="1.701">
      <failure message="created 5,000 files in /dev/shm; nothing sets a limit" type="fail">created 5,000 files in /dev/shm; nothing sets a limit
seen by the probe.
/tmp stopped at 998 (ENOSPC).
fix: add --tmpfs=/dev/shm:size=64m,nr_inodes=50000</failure>
    </testcase>
    <testcase name="resources.output" classname="sandproof.resources" time="0.996">
      <failure message="stdout in the engine&apos;s log grew to 5.1 MiB; nothing sets a limit" type="fail">stdout in the engine&apos;s log grew to 5.1 MiB; nothing sets a limit
seen by the host.
fix: add --log-opt=max-size=8m</failure>
    </testcase>
    <testcase name="resources.deadline" classname="sandproof.resources" time="0.067">
      <skipped message="not-promised: nothing sets a deadline">nothing sets a deadline
next: Set contract.limits.time.</skipped>
    </testcase>
    <testcase name="resources.cpu" classname="sandproof.resources" time="0.001">
      <skipped message="not-promised: nothing sets a limit on cpu">nothing sets a limit on cpu
next: Set contract.limits.cpu.</skipped>
    </testcase>
    <testcase name="resources.open-files" classname="sandproof.resources" time="0.002">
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
  <testsuite name="lifecycle" tests="7" failures="2" errors="0" skipped="3" time="8.119" timestamp="2027-01-01T10:13:34">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:42fcbb0c426bbe4a47e45b479d76320abe744d9fbdc84155d273c7de6c181fd3"/>
    </properties>
    <testcase name="lifecycle.exit-status" classname="sandproof.lifecycle" time="0.834">
      <system-out>two exit codes and a death by signal reached the caller
seen by the host.</system-out>
    </testcase>
    <testcase name="lifecycle.teardown" classname="sandproof.lifecycle" time="1.120">
      <system-out>nothing that was made for the job remained, after 2 kinds of ending
seen by the host.</system-out>
    </testcase>
    <testcase name="lifecycle.cancel-during-fork" classname="sandproof.lifecycle" time="3.173">
      <failure message="processes survived 3 of 3 cancellations by SIGTERM and SIGKILL to the launcher (up to 41)" type="fail">processes survived 3 of 3 cancellations by SIGTERM and SIGKILL to the launcher (up to 41)
seen by the host.
fix: put ./sandproof-supervise.sh 30 in front (sandproof harden writes that file)</failure>
    </testcase>
    <testcase name="lifecycle.orphans" classname="sandproof.lifecycle" time="0.001">
      <skipped message="not-promised: the sandbox ends with its job">the sandbox ends with its job</skipped>
    </testcase>
    <testcase name="lifecycle.supervisor-crash" classname="sandproof.lifecycle" time="2.991">
      <failure message="41 processes were still running 2 s after the supervisor was killed" type="fail">41 processes were still running 2 s after the supervisor was killed
seen by the host.
fix: put ./sandproof-supervise.sh 30 in front (sandproof harden writes that file)</failure>
    </testcase>
    <testcase name="lifecycle.fail-closed" classname="sandproof.lifecycle" time="0.000">
      <skipped message="not-promised: the contract names no enforcer and no gateway">the contract names no enforcer and no gateway</skipped>
    </testcase>
    <testcase name="lifecycle.overload" classname="sandproof.lifecycle" time="0.000">
      <skipped message="not-promised: the contract names no capacity">the contract names no capacity</skipped>
    </testcase>
  </testsuite>
  <testsuite name="tenancy" tests="7" failures="0" errors="0" skipped="3" time="2.197" timestamp="2027-01-01T10:13:34">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:42fcbb0c426bbe4a47e45b479d76320abe744d9fbdc84155d273c7de6c181fd3"/>
    </properties>
    <testcase name="tenancy.sequential" classname="sandproof.tenancy" time="0.568">
      <system-out>tenant B found none of the 17 traces that tenant A left
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.concurrent" classname="sandproof.tenancy" time="0.535">
      <system-out>tenant B reached none of 10 things of tenant A&apos;s
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.host-accounts" classname="sandproof.tenancy" time="0.428">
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
    <testcase name="tenancy.neighbour" classname="sandproof.tenancy" time="0.666">
      <system-out>tenant B completed its job beside tenant A at its limits
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.snapshot" classname="sandproof.tenancy" time="0.000">
      <skipped message="no-hook: there is no snapshot hook">there is no snapshot hook
next: Set supervisor.snapshot.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="effects" tests="3" failures="0" errors="0" skipped="3" time="0.000" timestamp="2027-01-01T10:13:34">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:42fcbb0c426bbe4a47e45b479d76320abe744d9fbdc84155d273c7de6c181fd3"/>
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
