# docs/kubernetes.md explains these. Each ...Secret is the name of a Secret that you have made.

# Required: your build of deploy/docker/Dockerfile, with its tag or digest.
image: ""
imagePullSecrets: []

# Required: the keys that sign clients' tokens, as `town.keys`.
keySecret: ""
# The certificate that clients are shown, as `tls.crt` and `tls.key`.
tlsSecret: ""

world:
  # A volume's source, such as {configMap: {name: my-town}}. It is mounted at /world.
  volume: {}
  # By default /world if there is a volume, and else the example town.
  path: ""
  # Raise it to roll out a changed world. All the servers are then replaced at once.
  revision: 0

# COLUMNSxROWS. There is a server for each.
districts: 1x1

nats:
  # Required: one of these two. Use the Secret, as `url`, if the URL holds a password or a token.
  url: ""
  urlSecret: ""
  # As `nats.creds`.
  credsSecret: ""
  # As `ca.crt`.
  caSecret: ""
  # A client certificate, as `tls.crt` and `tls.key`.
  certSecret: ""
  # The town's name in NATS; by default the release's.
  cluster: ""
  # JetStream's copies of the town, from 1 to 5. With 0, a new town has one and any other keeps its number.
  replicas: 0

# Other settings of both servers and gateways, such as `player_speed: 20`.
settings: {}

servers:
  standbys: 1
  # Settings of servers alone, such as `save_every: 30s`.
  settings: {}
  # A CPU limit would make ticks late. The tick has a thread for each core requested.
  resources:
    requests: {cpu: 2, memory: 1Gi}
  nodeSelector: {}
  tolerations: []

gateways:
  minReplicas: 2
  maxReplicas: 10
  # Of the CPU requested. A gateway makes frames on one thread for each core that it requests.
  targetCpuPercent: 60
  resources:
    requests: {cpu: 1, memory: 512Mi}
  nodeSelector: {}
  tolerations: []

service:
  type: ClusterIP
  annotations: {}
