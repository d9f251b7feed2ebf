# For promtool test rules. Each case has a healthy series beside the one that must fire.
rule_files:
  - ../../../../config-examples/prometheus/alerts.yml
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'keyline_source_table_halted{connector="src", table="ERP.A"}', values: 0+0x30}
      - {series: 'keyline_source_table_halted{connector="src", table="ERP.B"}', values: 0+0x4 1+0x25}
      - {series: 'keyline_sink_table_stopped{connector="sink", task="0", prefix="erp", table="ERP.A"}', values: 0+0x30}
      - {series: 'keyline_sink_table_stopped{connector="sink", task="1", prefix="erp", table="ERP.A"}', values: 0+0x4 1+0x25}
      - {series: 'kafka_connect_task_status{connector="sink", task="0", status="running"}', values: 1+0x30}
      - {series: 'kafka_connect_task_status{connector="sink", task="2", status="failed"}', values: _x5 1+0x25}
      - {series: 'kafka_connect_sink_records_lag{connector="spike", partition="0"}', values: 0+0x11 900000+0x7 0+0x10}
      - {series: 'kafka_connect_sink_records_lag{connector="sink", partition="0"}', values: 0+0x4 200000+0x25}
      - {series: 'keyline_source_log_seconds_behind_source{connector="src", log="L.J1"}', values: 1+0x30}
      - {series: 'keyline_source_log_seconds_behind_source{connector="src", log="L.J2"}', values: 0+60x30}
      - {series: 'keyline_sink_task_seconds_behind_source{connector="spike", task="0"}', values: 9+0x30}
      - {series: 'keyline_sink_task_seconds_behind_source{connector="sink", task="1"}', values: 0+0x30}
      - {series: 'keyline_sink_task_seconds_failing{connector="sink", task="1"}', values: 0+60x30}
      - {series: 'keyline_sink_table_bad_rows_total{connector="sink", prefix="erp", table="ERP.A"}', values: 0+0x30}
      - {series: 'keyline_sink_table_bad_rows_total{connector="sink", prefix="erp", table="ERP.B"}', values: 0+0x4 2+0x25}
      - {series: 'keyline_sink_table_may_hold_stale_rows{connector="sink", prefix="erp", table="ERP.A"}', values: 1+0x30}
      - {series: 'keyline_sink_table_source_below_target{connector="sink", prefix="erp", table="ERP.A"}', values: 0+0x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: count without (alertstate, severity, prefix) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples:
          - {value: 1, labels: '{alertname="KeylineTableHalted", connector="src", table="ERP.B"}'}
          - {value: 1, labels: '{alertname="KeylineTableStopped", connector="sink", table="ERP.A"}'}
          - {value: 1, labels: '{alertname="KeylineTaskFailed", connector="sink", task="2"}'}
          - {value: 1, labels: '{alertname="KeylineTopicLag", connector="sink"}'}
          - {value: 1, labels: '{alertname="KeylineSourceBehind", connector="src", log="L.J2"}'}
          - {value: 1, labels: '{alertname="KeylineTargetBehind", connector="sink"}'}
          - {value: 1, labels: '{alertname="KeylineBadRows", connector="sink", table="ERP.B"}'}
          - {value: 1, labels: '{alertname="KeylineTargetMayDiffer", connector="sink", table="ERP.A"}'}
      - expr: count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {value: 1, labels: '{alertname="KeylineNotRunning"}'}
