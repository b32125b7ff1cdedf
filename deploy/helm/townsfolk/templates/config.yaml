# In place of the image's settings, whose `state` a cluster refuses.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "townsfolk.name" . }}-config
  labels:
    {{- include "townsfolk.labels" . | nindent 4 }}
data:
  settings.yaml: |
    format: 1
