apiVersion: 1
providers:
  - {name: Townsfolk, type: file, options: {path: /etc/grafana/dashboards}}
