apiVersion: v2
name: townsfolk
description: One Townsfolk town, as servers that share its districts and gateways for its clients
version: 0.2.0
appVersion: 0.2.0
# For the pause before a gateway stops.
kubeVersion: ">=1.30.0-0"
