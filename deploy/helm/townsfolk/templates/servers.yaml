apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "townsfolk.servers" . }}
  labels:
    {{- include "townsfolk.labels" . | nindent 4 }}
spec:
  replicas: {{ add (include "townsfolk.districts" .) .Values.servers.standbys }}
  {{- include "townsfolk.pods" (dict "root" . "role" "server") | nindent 2 }}
