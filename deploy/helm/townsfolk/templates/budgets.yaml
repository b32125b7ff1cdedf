{{- range list "server" "gateway" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "townsfolk.name" $ }}-{{ . }}
  labels:
    {{- include "townsfolk.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  # A pod that waits for NATS must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "townsfolk.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ . }}
{{- end }}
