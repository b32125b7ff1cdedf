{{/* Short enough that a suffix still leaves a Service's name within 63 characters. */}}
{{- define "townsfolk.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (hasPrefix "townsfolk" $name) }}{{ $name = print "townsfolk-" $name }}{{ end -}}
{{- $name | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{/*
The servers' Deployment. Each revision of the world has its own, so that Helm deletes all the old
servers. In a rolling update they would wait for new ones, which cannot join them.
*/}}
{{- define "townsfolk.servers" -}}
{{- $name := include "townsfolk.name" . }}
{{- with .Values.world.revision }}
  {{- printf "%s-server-%d" (trunc 49 $name) (int .) }}
{{- else }}
  {{- $name }}-server
{{- end }}
{{- end }}

{{- define "townsfolk.selector" -}}
app.kubernetes.io/name: townsfolk
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "townsfolk.labels" -}}
{{ include "townsfolk.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "townsfolk.districts" -}}
{{- $sides := splitList "x" .Values.districts -}}
{{- mul (first $sides) (last $sides) -}}
{{- end }}
