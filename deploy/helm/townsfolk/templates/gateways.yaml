{{- $name := printf "%s-gateway" (include "townsfolk.name" .) }}
{{- $gateways := .Values.gateways }}
{{- $scales := lt (int $gateways.minReplicas) (int $gateways.maxReplicas) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels:
    {{- include "townsfolk.labels" . | nindent 4 }}
spec:
  {{- /* With a number here, each upgrade would undo the autoscaler's work. */}}
  {{- if not $scales }}
  replicas: {{ $gateways.minReplicas }}
  {{- end }}
  {{- include "townsfolk.pods" (dict "root" . "role" "gateway") | nindent 2 }}
{{- if $scales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
  labels:
    {{- include "townsfolk.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ $gateways.minReplicas }}
  maxReplicas: {{ $gateways.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $gateways.targetCpuPercent }}}
  behavior:
    # Slowly, as the clients of a gateway that goes must all reconnect.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 300}
{{- end }}
