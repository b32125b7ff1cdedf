image: townsfolk:0.1.0
# A name that YAML would take for a number.
keySecret: "2026"
world:
  volume: {configMap: {name: my-town}}
districts: 2x1
nats:
  url: nats://nats-0.nats:4222,nats://nats-1.nats:4222
servers: {standbys: 0}
gateways: {minReplicas: 4, maxReplicas: 4}
service: {type: NodePort}
