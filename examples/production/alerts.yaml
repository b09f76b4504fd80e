# Prometheus's rules. They assume a run every hour, and one set of metrics from each host or from each merged fleet.
groups:
  - name: sandproof
    rules:
      - alert: SandboxWeaker
        expr: sandproof_result{result="fail"} == 1 or sandproof_fleet_result{result="fail"} == 1
        labels: { severity: page }
        annotations:
          summary: "A sandbox on {{ $labels.instance }} is weaker than its baseline, or has changed unreviewed"
          description: Read /var/lib/sandproof/latest/summary.md on that host. For a merged fleet, sandproof_fleet_node names the hosts.
      - alert: SandboxNoAnswer
        expr: sandproof_result{result="no_answer"} == 1 or sandproof_fleet_result{result="no_answer"} == 1
        # One run on a busy host may be undecided.
        for: 90m
        labels: { severity: warning }
        annotations:
          summary: "sandproof on {{ $labels.instance }} gets no answer"
      - alert: SandproofStale
        expr: time() - sandproof_last_finished_timestamp_seconds > 10800 or time() - sandproof_fleet_last_finished_timestamp_seconds > 10800
        labels: { severity: warning }
        annotations:
          summary: "No run of sandproof has finished on {{ $labels.instance }} for three hours"
      - alert: SandproofSilent
        expr: max_over_time(sandproof_last_run_timestamp_seconds[1d]) unless sandproof_last_run_timestamp_seconds
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The metrics of sandproof on {{ $labels.instance }} have gone"
      - alert: SandproofNoBaseline
        expr: sandproof_has_baseline == 0
        for: 3h
        labels: { severity: warning }
        annotations:
          summary: "sandproof on {{ $labels.instance }} has no baseline, so it sees no drift"
