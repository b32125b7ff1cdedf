# Clients go to gateways only, so that they cost the servers nothing.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "townsfolk.name" . }}
  labels:
    {{- include "townsfolk.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  {{- if ne .Values.service.type "ClusterIP" }}
  # It keeps clients' addresses, by which a gateway limits them.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "townsfolk.selector" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  ports:
    - {name: game, port: 7400, targetPort: game}
    - {name: http, port: 7401, targetPort: http}
---
# For Prometheus to find every pod, those that are not ready too.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "townsfolk.name" . }}-metrics
  labels:
    {{- include "townsfolk.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "townsfolk.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 7401, targetPort: http}
