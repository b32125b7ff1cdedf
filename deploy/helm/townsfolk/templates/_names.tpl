{{/* Short enough that a suffix still leaves a Service's name within 63 characters. */}}
{{- define "townsfolk.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (hasPrefix "townsfolk" $name) }}{{ $name = print "townsfolk-" $name }}{{ end -}}
{{- $name | trunc 55 | trimSuffix "-" -}}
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
