# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: weaker pages at once, and clears when it is mended
    interval: 1m
    input_series:
      - { series: 'sandproof_result{instance="a",result="fail"}', values: 0x9 1x9 0x9 }
    promql_expr_test:
      - { eval_time: 5m, expr: ALERTS, exp_samples: [] }
      - eval_time: 11m
        expr: count by (alertname, alertstate, severity) (ALERTS)
        exp_samples: [{ labels: '{alertname="SandboxWeaker",alertstate="firing",severity="page"}', value: 1 }]
      - { eval_time: 25m, expr: ALERTS, exp_samples: [] }
  - name: no answer only warns, and only from the second run on
    interval: 1m
    input_series:
      - { series: 'sandproof_result{instance="a",result="no_answer"}', values: 1x120 }
    promql_expr_test:
      - { eval_time: 59m, expr: 'ALERTS{alertstate="firing"}', exp_samples: [] }
      - eval_time: 100m
        expr: count by (alertname, alertstate, severity) (ALERTS)
        exp_samples: [{ labels: '{alertname="SandboxNoAnswer",alertstate="firing",severity="warning"}', value: 1 }]
  - name: a stopped timer, metrics that have gone, and a missing baseline only warn
    interval: 1m
    input_series:
      - { series: 'sandproof_last_finished_timestamp_seconds{instance="a"}', values: 60x240 }
      - { series: 'sandproof_last_run_timestamp_seconds{instance="b"}', values: 60x150 stale }
      - { series: 'sandproof_has_baseline{instance="c"}', values: 0x240 }
    promql_expr_test:
      - { eval_time: 2h, expr: 'ALERTS{alertstate="firing"}', exp_samples: [] }
      - eval_time: 200m
        expr: count by (alertname, severity) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="SandproofStale",severity="warning"}', value: 1 }
          - { labels: '{alertname="SandproofSilent",severity="warning"}', value: 1 }
          - { labels: '{alertname="SandproofNoBaseline",severity="warning"}', value: 1 }
