groups:
  - name: townsfolk
    rules:
      - alert: TownsfolkDown
        # Where targets are discovered, a pod that is gone has no `up` at all.
        expr: up{job="townsfolk"} == 0 or absent(up{job="townsfolk"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The server does not answer, or is still loading. Read its log.
      - alert: TownsfolkRestarting
        # Not by ticks, as a gateway or a standby has none.
        expr: resets(process_cpu_seconds_total{job="townsfolk"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: The server has restarted three times in half an hour. Read its log.
      - alert: TownsfolkClockFallingBehind
        expr: rate(townsfolk_tick_lost_seconds_total[5m]) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The town runs slower than real time. Give it more cores or fewer NPCs.
      - alert: TownsfolkOverloaded
        expr: townsfolk_overload_level > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Detail or frame rate is being shed to hold the clock. See townsfolk_load_ratio.
      - alert: TownsfolkStateNotWritable
        expr: townsfolk_state_writable == 0
        labels: {severity: critical}
        annotations:
          summary: Commands are refused, as they cannot be kept. Free space on the state's disk.
      - alert: TownsfolkSavesFailing
        expr: increase(townsfolk_saves_total{result="failed"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A save has failed. The log gives the cause.
      - alert: TownsfolkSaveIsOld
        # A paused town has nothing to save.
        expr: >
          time() - townsfolk_last_save_timestamp_seconds > 900
          and rate(townsfolk_tick_duration_seconds_count[5m]) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Nothing was saved for 15 minutes, so a restart would be slow. Read the log.
      - alert: TownsfolkRecordingStopped
        expr: townsfolk_recording == 0
        labels: {severity: warning}
        annotations:
          summary: The recording could not be written, and has ended.
      - alert: TownsfolkCertificateExpiring
        expr: townsfolk_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: The certificate expires within 14 days. Replace its files; no restart is needed.
      - alert: TownsfolkSecretNotTakenUp
        expr: increase(townsfolk_secret_reloads_total{result="failed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A new key file or certificate was refused, and the old one is in use.
      - alert: TownsfolkServerFull
        expr: increase(townsfolk_closes_total{reason="server_full"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Clients are turned away, as the server holds all that it can.
      - alert: TownsfolkTreesFailing
        expr: rate(townsfolk_tree_faults_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Behaviour trees keep failing. The log names the file and the line.

  - name: townsfolk-cluster
    rules:
      - alert: TownsfolkDistrictSilent
        # One alert, however many notice. A process that has lost NATS hears no district at all.
        expr: >
          max without (instance, pod) (townsfolk_districts_silent and townsfolk_nats_connected == 1) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A district is not heard from, and no server has taken it. Start more servers.
      - alert: TownsfolkNatsAway
        expr: townsfolk_nats_connected == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A server or gateway cannot reach NATS. Check NATS, and read the log.
      - alert: TownsfolkLeaseFenced
        expr: increase(townsfolk_leases_total{event="fenced"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A server was frozen or cut off for longer than its lease, and lost a district.
      - alert: TownsfolkCheckpointIsOld
        # A paused town has nothing to save.
        expr: >
          townsfolk_checkpoint_age_seconds > 900
          unless ignoring (district) rate(townsfolk_tick_duration_seconds_count[5m]) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A district has had no checkpoint for 15 minutes. Check JetStream's storage.
      - alert: TownsfolkHandoversStuck
        # At a busy border some are always waiting, though not for long.
        expr: townsfolk_handovers_waiting > 0 and townsfolk_handover_lag_seconds > 10
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: NPCs wait to cross a border. Look at the next district's server, and at NATS.
      - alert: TownsfolkGatewayLagging
        expr: avg_over_time(townsfolk_gateway_lag_seconds[2m]) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Clients see the town over 250 ms late. Add gateways, or look at NATS's load.
