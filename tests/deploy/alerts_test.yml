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
  - interval: 1m
    input_series:
      - series: townsfolk_tick_duration_seconds_count{instance="ill"}
        values: 0+1200x3 0+1200x3 0+1200x3 0+1200x30
      - series: townsfolk_tick_duration_seconds_count{instance="well"}
        values: 0+1200x9 0+1200x30
    alert_rule_test:
      - eval_time: 20m
        alertname: TownsfolkRestarting
        exp_alerts:
          - exp_labels: {instance: ill, severity: warning}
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
