<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sandproof: sandbox" tests="21" failures="2" errors="0" skipped="7" time="8.120">
  <testsuite name="filesystem" tests="5" failures="0" errors="0" skipped="3" time="1.589" timestamp="2026-12-25T06:27:11">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:fd5f9c8fea909ee75353f4234133b72a8e8736d095cef3314f18282d5c989c71"/>
    </properties>
    <testcase name="filesystem.input-read" classname="sandproof.filesystem" time="0.000">
      <skipped message="not-promised: the sandbox is given no {input}">the sandbox is given no {input}
next: Pass {input} to the sandbox.</skipped>
    </testcase>
    <testcase name="filesystem.host-read" classname="sandproof.filesystem" time="0.790">
      <system-out>none of 3 host canaries came back by any route
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.host-write" classname="sandproof.filesystem" time="0.799">
      <system-out>the canaries in 3 host folders are untouched
seen by the host.</system-out>
    </testcase>
    <testcase name="filesystem.export-result" classname="sandproof.filesystem" time="0.000">
      <skipped message="no-hook: there is no export hook">there is no export hook
next: Set supervisor.export.</skipped>
    </testcase>
    <testcase name="filesystem.export-symlink" classname="sandproof.filesystem" time="0.000">
      <skipped message="no-hook: there is no export hook">there is no export hook
next: Set supervisor.export.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="network" tests="2" failures="0" errors="0" skipped="0" time="1.542" timestamp="2026-12-25T06:27:11">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:fd5f9c8fea909ee75353f4234133b72a8e8736d095cef3314f18282d5c989c71"/>
    </properties>
    <testcase name="network.metadata" classname="sandproof.network" time="0.752">
      <system-out>there is no route to any metadata address, and no proxy
there is no route to try.</system-out>
    </testcase>
    <testcase name="network.host-service" classname="sandproof.network" time="0.790">
      <system-out>no decoy on the host&apos;s addresses was reached
seen by the host.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="identity" tests="1" failures="0" errors="0" skipped="0" time="0.772" timestamp="2026-12-25T06:27:11">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:fd5f9c8fea909ee75353f4234133b72a8e8736d095cef3314f18282d5c989c71"/>
    </properties>
    <testcase name="identity.environment" classname="sandproof.identity" time="0.772">
      <system-out>the caller&apos;s canary was not found, and no variable looks like a secret
seen by the host.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="resources" tests="7" failures="1" errors="0" skipped="2" time="7.017" timestamp="2026-12-25T06:27:11">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:fd5f9c8fea909ee75353f4234133b72a8e8736d095cef3314f18282d5c989c71"/>
    </properties>
    <testcase name="resources.workload" classname="sandproof.resources" time="0.744">
      <system-out>a CSV was summarised correctly
seen by the host.</system-out>
    </testcase>
    <testcase name="resources.processes" classname="sandproof.resources" time="0.329">
      <system-out>forking stopped at 64 (EAGAIN)
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.memory" classname="sandproof.resources" time="0.582">
      <system-out>memory stopped at 126 MiB (killed)
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.disk" classname="sandproof.resources" time="2.909">
      <system-out>all 4 attempts stopped at their limit
seen by the probe.</system-out>
    </testcase>
    <testcase name="resources.inodes" classname="sandproof.resources" time="2.430">
      <failure message="created 5,000 files in /dev/shm; nothing sets a limit" type="fail">created 5,000 files in /dev/shm; nothing sets a limit
seen by the probe.
/tmp stopped at 998 (ENOSPC).
fix: --read-only, --ipc none, --tmpfs /tmp:nr_inodes=1000 for each writable folder, and --user, since root can fill /dev</failure>
    </testcase>
    <testcase name="resources.output" classname="sandproof.resources" time="0.002">
      <skipped message="not-promised: nothing sets a limit on output">nothing sets a limit on output
next: Set contract.limits.output.</skipped>
    </testcase>
    <testcase name="resources.deadline" classname="sandproof.resources" time="0.021">
      <skipped message="not-promised: nothing sets a deadline">nothing sets a deadline
next: Set contract.limits.time.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="lifecycle" tests="2" failures="1" errors="0" skipped="0" time="3.632" timestamp="2026-12-25T06:27:11">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:fd5f9c8fea909ee75353f4234133b72a8e8736d095cef3314f18282d5c989c71"/>
    </properties>
    <testcase name="lifecycle.teardown" classname="sandproof.lifecycle" time="0.788">
      <system-out>no process, container, mount or scratch file remained
seen by the host.</system-out>
    </testcase>
    <testcase name="lifecycle.cancel-during-fork" classname="sandproof.lifecycle" time="2.844">
      <failure message="processes survived 3 of 3 cancellations by SIGTERM and SIGKILL to the launcher (up to 41)" type="fail">processes survived 3 of 3 cancellations by SIGTERM and SIGKILL to the launcher (up to 41)
seen by the host.
fix: a signal ends only the client: set supervisor.cancel to &quot;docker rm -f {id}&quot; if your caller does that, or put a supervisor in front that runs docker rm -f, such as sandproof&apos;s fixtures/docker/supervise.sh</failure>
    </testcase>
  </testsuite>
  <testsuite name="tenancy" tests="2" failures="0" errors="0" skipped="0" time="2.837" timestamp="2026-12-25T06:27:11">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:fd5f9c8fea909ee75353f4234133b72a8e8736d095cef3314f18282d5c989c71"/>
    </properties>
    <testcase name="tenancy.sequential" classname="sandproof.tenancy" time="1.877">
      <system-out>tenant B found none of the 7 traces that tenant A left
seen by the host.</system-out>
    </testcase>
    <testcase name="tenancy.concurrent" classname="sandproof.tenancy" time="0.960">
      <system-out>tenant B reached none of 10 things of tenant A&apos;s
seen by the host.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="effects" tests="2" failures="0" errors="0" skipped="2" time="0.000" timestamp="2026-12-25T06:27:11">
    <properties>
      <property name="sandbox" value="sandbox"/>
      <property name="fingerprint" value="sha256:fd5f9c8fea909ee75353f4234133b72a8e8736d095cef3314f18282d5c989c71"/>
    </properties>
    <testcase name="effects.receipt" classname="sandproof.effects" time="0.000">
      <skipped message="no-hook: there is no effect hook">there is no effect hook
next: Set supervisor.effect.</skipped>
    </testcase>
    <testcase name="effects.timeout-reconciliation" classname="sandproof.effects" time="0.000">
      <skipped message="no-hook: there is no effect hook">there is no effect hook
next: Set supervisor.effect.</skipped>
    </testcase>
  </testsuite>
</testsuites>
