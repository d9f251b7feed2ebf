# Alert rules for the metrics that jmx-exporter.yml names. Fit the thresholds to your load.
groups:
  - name: keyline
    rules:
      - alert: KeylineTableHalted
        expr: max by (connector, table) (keyline_source_table_halted) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.connector }} has halted {{ $labels.table }}. keyline status gives the cause and the cure.'

      - alert: KeylineTableStopped
        expr: max by (connector, prefix, table) (keyline_sink_table_stopped) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.connector }} cannot write {{ $labels.table }}. keyline status gives the cause and the cure.'

      # A failed task shows no metrics of its own, so no other rule sees it.
      - alert: KeylineTaskFailed
        expr: max by (connector, task) (kafka_connect_task_status{status="failed"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'Task {{ $labels.task }} of {{ $labels.connector }} has failed.'

      - alert: KeylineNotRunning
        expr: absent(keyline_source_log_seconds_behind_source) or absent(keyline_sink_task_seconds_behind_source)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No worker shows a running Keyline source, or none shows a running sink.

      # A consumer learns its lag when it fetches, so a paused table's lag stands still here.
      - alert: KeylineTopicLag
        expr: max by (connector) (kafka_connect_sink_records_lag) > 100000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.connector }} is {{ $value }} records behind in a partition.'

      - alert: KeylineSourceBehind
        expr: max by (connector, log) (keyline_source_log_seconds_behind_source) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.connector }} is {{ $value }} seconds behind {{ $labels.log }}. Keep the logs that it has not read.'

      - alert: KeylineTargetBehind
        expr: max by (connector) (keyline_sink_task_seconds_behind_source > 300 or keyline_sink_task_seconds_failing > 300)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'The target of {{ $labels.connector }} is {{ $value }} seconds behind the source.'

      # The first row of a task's life can come before the first scrape, so this is no increase().
      - alert: KeylineBadRows
        expr: sum by (connector, prefix, table) (keyline_sink_table_bad_rows_total) > 0
        labels: {severity: warning}
        annotations:
          summary: '{{ $value }} rows of {{ $labels.table }} went to the dead-letter topic since the tasks of {{ $labels.connector }} started.'

      - alert: KeylineTargetMayDiffer
        expr: max by (connector, prefix, table) (keyline_sink_table_may_hold_stale_rows + keyline_sink_table_source_below_target) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The target of {{ $labels.table }} may differ from its source. Run keyline verify.'
