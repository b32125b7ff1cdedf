image: townsfolk:0.1.0
imagePullSecrets: [{name: pull}]
keySecret: town-keys
tlsSecret: town-tls
world:
  volume: {persistentVolumeClaim: {claimName: worlds, readOnly: true}}
  path: /world/berlin
  revision: 12
districts: 8x8
nats:
  urlSecret: nats-url
  credsSecret: nats-creds
  caSecret: nats-ca
  certSecret: nats-client
  cluster: berlin
  replicas: 3
settings:
  allow_origin: [https://game.example, https://test.game.example]
  address_connections: 0
  player_speed: 7.5
  public_metrics: true
servers:
  standbys: 2
  settings: {npcs: 1000000, hold: 2, lease: 10s, save_every: 30s, public_metrics: false}
  resources:
    requests: {cpu: 3500m, memory: 8Gi}
    limits: {memory: 8Gi}
  nodeSelector: {pool: towns}
  tolerations: [{key: towns, operator: Exists}]
gateways:
  minReplicas: 3
  maxReplicas: 100
  targetCpuPercent: 50
  nodeSelector: {pool: edge}
  tolerations: [{key: edge, operator: Exists}]
service:
  type: LoadBalancer
  annotations: {game.example/internal: "true"}
