# For `promtool test rules`. Each alert fires for the instance `ill`, and not for `well`.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - series: up{instance="ill",job="townsfolk"}
        values: 0x40
      - series: up{instance="well",job="townsfolk"}
        values: 1x20 0x1 1x18
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkDown
        exp_alerts:
          - exp_labels: {instance: ill, severity: critical, job: townsfolk}
            exp_annotations:
              summary: The server does not answer, or is still loading. Read its log.
  # Every pod is gone.
  - interval: 1m
    input_series:
      - series: up{instance="ill",job="townsfolk"}
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkDown
        exp_alerts:
          - exp_labels: {severity: critical, job: townsfolk}
            exp_annotations:
              summary: The server does not answer, or is still loading. Read its log.
  - interval: 1m
    input_series:
      - series: process_cpu_seconds_total{instance="ill",job="townsfolk"}
        values: 0+30x3 0+30x3 0+30x3 0+30x30
      - series: process_cpu_seconds_total{instance="well",job="townsfolk"}
        values: 0+30x9 0+30x30
      - series: process_cpu_seconds_total{instance="other",job="other"}
        values: 0+30x3 0+30x3 0+30x3 0+30x30
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkRestarting
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning, job: townsfolk}
            exp_annotations:
              summary: The server has restarted three times in half an hour. Read its log.
  - interval: 1m
    input_series:
      - series: townsfolk_tick_lost_seconds_total{instance="ill"}
        values: 0+6x40
      - series: townsfolk_tick_lost_seconds_total{instance="well"}
        values: 0x10 1x30
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkClockFallingBehind
        exp_alerts:
          - exp_labels: {instance: ill, severity: critical}
            exp_annotations:
              summary: The town runs slower than real time. Give it more cores or fewer NPCs.
  - interval: 1m
    input_series:
      - series: townsfolk_overload_level{instance="ill"}
        values: 0x10 1x30
      - series: townsfolk_overload_level{instance="well"}
        values: 0x17 3x22
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkOverloaded
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning}
            exp_annotations:
              summary: Detail or frame rate is being shed to hold the clock. See townsfolk_load_ratio.
  - interval: 1m
    input_series:
      - series: townsfolk_state_writable{instance="ill"}
        values: 1x19 0x20
      - series: townsfolk_state_writable{instance="well"}
        values: 1x5 0x5 1x30
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkStateNotWritable
        exp_alerts:
          - exp_labels: {instance: ill, severity: critical}
            exp_annotations:
              summary: Commands are refused, as they cannot be kept. Free space on the state's disk.
  - interval: 1m
    input_series:
      - series: townsfolk_saves_total{instance="ill",result="failed"}
        values: 0x15 1x25
      - series: townsfolk_saves_total{instance="well",result="failed"}
        values: 4x40
      - series: townsfolk_saves_total{instance="well",result="ok"}
        values: 0+1x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkSavesFailing
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning, result: failed}
            exp_annotations:
              summary: A save has failed. The log gives the cause.
  - interval: 1m
    input_series:
      - series: townsfolk_last_save_timestamp_seconds{instance="ill"}
        values: 60x40
      - series: townsfolk_tick_duration_seconds_count{instance="ill"}
        values: 0+1200x40
      - series: townsfolk_last_save_timestamp_seconds{instance="paused"}
        values: 60x40
      - series: townsfolk_tick_duration_seconds_count{instance="paused"}
        values: 1200x40
      - series: townsfolk_tick_duration_seconds_count{instance="well"}
        values: 0+1200x40
      - series: townsfolk_last_save_timestamp_seconds{instance="well"}
        values: 0+60x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkSaveIsOld
        exp_alerts:
          - exp_labels: {instance: ill, severity: critical}
            exp_annotations:
              summary: Nothing was saved for 15 minutes, so a restart would be slow. Read the log.
  - interval: 1m
    input_series:
      - series: townsfolk_recording{instance="ill"}
        values: 1x10 0x30
      - series: townsfolk_recording{instance="well"}
        values: 1x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkRecordingStopped
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning}
            exp_annotations:
              summary: The recording could not be written, and has ended.
  - interval: 1m
    input_series:
      - series: townsfolk_tls_certificate_expiry_timestamp_seconds{instance="ill"}
        values: 1000000x40
      - series: townsfolk_tls_certificate_expiry_timestamp_seconds{instance="well"}
        values: 1300000x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkCertificateExpiring
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning}
            exp_annotations:
              summary: The certificate expires within 14 days. Replace its files; no restart is needed.
  - interval: 1m
    input_series:
      - series: townsfolk_secret_reloads_total{instance="ill",result="failed"}
        values: 0x15 1x25
      - series: townsfolk_secret_reloads_total{instance="well",result="failed"}
        values: 0x40
      - series: townsfolk_secret_reloads_total{instance="well",result="ok"}
        values: 0+1x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkSecretNotTakenUp
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning, result: failed}
            exp_annotations:
              summary: A new key file or certificate was refused, and the old one is in use.
  - interval: 1m
    input_series:
      - series: townsfolk_closes_total{instance="ill",reason="server_full"}
        values: 0+2x40
      - series: townsfolk_closes_total{instance="well",reason="server_full"}
        values: 0x40
      - series: townsfolk_closes_total{instance="well",reason="disconnected"}
        values: 0+9x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkServerFull
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning, reason: server_full}
            exp_annotations:
              summary: Clients are turned away, as the server holds all that it can.
  - interval: 1m
    input_series:
      - series: townsfolk_tree_faults_total{instance="ill"}
        values: 0+3x40
      - series: townsfolk_tree_faults_total{instance="well"}
        values: 0x17 1x22
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkTreesFailing
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning}
            exp_annotations:
              summary: Behaviour trees keep failing. The log names the file and the line.
  - interval: 1m
    input_series:
      - series: townsfolk_districts_silent{instance="ill",town="a"}
        values: 0x15 1x25
      - series: townsfolk_nats_connected{instance="ill",town="a"}
        values: 1x40
      - series: townsfolk_districts_silent{instance="ill-too",town="a"}
        values: 0x15 1x25
      - series: townsfolk_nats_connected{instance="ill-too",town="a"}
        values: 1x40
      - series: townsfolk_districts_silent{instance="well",town="b"}
        values: 0x19 1 0x20
      - series: townsfolk_nats_connected{instance="well",town="b"}
        values: 1x40
      - series: townsfolk_districts_silent{instance="cut-off",town="b"}
        values: 4x40
      - series: townsfolk_nats_connected{instance="cut-off",town="b"}
        values: 0x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkDistrictSilent
        exp_alerts:
          - exp_labels: {town: a, severity: critical}
            exp_annotations:
              summary: A district is not heard from, and no server has taken it. Start more servers.
  - interval: 1m
    input_series:
      - series: townsfolk_nats_connected{instance="ill"}
        values: 1x15 0x25
      - series: townsfolk_nats_connected{instance="well"}
        values: 1x19 0 1x20
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkNatsAway
        exp_alerts:
          - exp_labels: {instance: ill, severity: critical}
            exp_annotations:
              summary: A server or gateway cannot reach NATS. Check NATS, and read the log.
  - interval: 1m
    input_series:
      - series: townsfolk_leases_total{instance="ill",event="fenced"}
        values: 0x15 1x25
      - series: townsfolk_leases_total{instance="well",event="fenced"}
        values: 2x40
      - series: townsfolk_leases_total{instance="well",event="released"}
        values: 0+1x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkLeaseFenced
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning, event: fenced}
            exp_annotations:
              summary: A server was frozen or cut off for longer than its lease, and lost a district.
  - interval: 1m
    input_series:
      - series: townsfolk_checkpoint_age_seconds{instance="ill",district="0"}
        values: 0+60x40
      - series: townsfolk_checkpoint_age_seconds{instance="ill",district="1"}
        values: 30x40
      - series: townsfolk_tick_duration_seconds_count{instance="ill"}
        values: 0+1200x40
      - series: townsfolk_checkpoint_age_seconds{instance="paused",district="2"}
        values: 0+60x40
      - series: townsfolk_tick_duration_seconds_count{instance="paused"}
        values: 1200x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkCheckpointIsOld
        exp_alerts:
          - exp_labels: {instance: ill, severity: critical, district: "0"}
            exp_annotations:
              summary: A district has had no checkpoint for 15 minutes. Check JetStream's storage.
  - interval: 1m
    input_series:
      - series: townsfolk_handovers_waiting{instance="ill",district="0"}
        values: 0x15 5+5x25
      - series: townsfolk_handover_lag_seconds{instance="ill",district="0"}
        values: 0x15 30+60x25
      - series: townsfolk_handovers_waiting{instance="well",district="1"}
        values: 8x40
      - series: townsfolk_handover_lag_seconds{instance="well",district="1"}
        values: 0.1x40
      - series: townsfolk_handovers_waiting{instance="well",district="2"}
        values: 0x40
      - series: townsfolk_handover_lag_seconds{instance="well",district="2"}
        values: 30x40
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkHandoversStuck
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning, district: "0"}
            exp_annotations:
              summary: NPCs wait to cross a border. Look at the next district's server, and at NATS.
  - interval: 1m
    input_series:
      - series: townsfolk_gateway_lag_seconds{instance="ill"}
        values: 0.02x10 0.5x30
      - series: townsfolk_gateway_lag_seconds{instance="well"}
        values: 0.02x18 5 0.02x20
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkGatewayLagging
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning}
            exp_annotations:
              summary: Clients see the town over 250 ms late. Add gateways, or look at NATS's load.
  # A gateway has no ticks to count, and a standby's count stands still. Only `ill` alerts.
  - interval: 1m
    input_series:
      - series: up{instance="ill",job="townsfolk"}
        values: 0x40
      - series: up{instance="gateway",job="townsfolk"}
        values: 1x40
      - series: process_cpu_seconds_total{instance="gateway",job="townsfolk"}
        values: 0+1x40
      - series: townsfolk_nats_connected{instance="gateway"}
        values: 1x40
      - series: townsfolk_districts_silent{instance="gateway"}
        values: 0x40
      - series: up{instance="standby",job="townsfolk"}
        values: 1x40
      - series: process_cpu_seconds_total{instance="standby",job="townsfolk"}
        values: 0+1x40
      - series: townsfolk_nats_connected{instance="standby"}
        values: 1x40
      - series: townsfolk_districts_silent{instance="standby"}
        values: 0x40
      - series: townsfolk_tick_duration_seconds_count{instance="standby"}
        values: 0+1200x4 4800x35
      - series: townsfolk_tick_lost_seconds_total{instance="standby"}
        values: 3x40
      - series: townsfolk_checkpoint_age_seconds{instance="standby",district="0"}
        values: 0+60x4 stale
    promql_expr_test:
      - eval_time: 40m
        expr: group by (instance) (count_over_time(ALERTS[40m]))
        exp_samples: [{labels: '{instance="ill"}', value: 1}]
