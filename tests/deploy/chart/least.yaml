image: townsfolk:0.1.0
keySecret: town-keys
nats:
  url: nats://nats:4222
