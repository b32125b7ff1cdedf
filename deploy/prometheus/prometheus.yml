# For the Compose file. Elsewhere, copy the job and the rules into your own Prometheus.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: townsfolk
    static_configs:
      - targets: ["townsfolk:7401"]
