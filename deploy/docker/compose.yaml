# A town, Prometheus and Grafana, each published on this machine only. See docs/operations.md.
name: townsfolk

services:
  townsfolk:
    build:
      context: ../../build/packages
      dockerfile: ../../deploy/docker/Dockerfile
    environment:
      TOWNSFOLK_KEY: ${TOWNSFOLK_KEY:?make one with openssl rand -hex 32}
      # For Prometheus. Before you publish 7401 to others, give Prometheus a token instead.
      TOWNSFOLK_PUBLIC_METRICS: "true"
    ports: ["127.0.0.1:7400:7400", "127.0.0.1:7401:7401"]
    volumes: ["state:/var/lib/townsfolk", "cache:/var/cache/townsfolk"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits: {nofile: 65536}
    stop_grace_period: 90s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.53.4
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["../prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose one for Grafana's admin}
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/datasource.yaml:/etc/grafana/provisioning/datasources/townsfolk.yaml:ro
      - ../grafana/provider.yaml:/etc/grafana/provisioning/dashboards/townsfolk.yaml:ro
      - ../grafana/dashboard.json:/etc/grafana/dashboards/townsfolk.json:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

volumes:
  state:
  cache:
  metrics:
  grafana:
