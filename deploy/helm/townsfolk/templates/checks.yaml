{{- /* What the schema cannot say, or would not say clearly. */ -}}
{{- $nats := .Values.nats -}}
{{- $_ := required "image is required: build deploy/docker/Dockerfile, push it, and give its name and tag" .Values.image -}}
{{- $_ := required "keySecret is required: name a Secret whose `town.keys` is a file from `townsfolk token --new-key`" .Values.keySecret -}}
{{- $_ := required "nats.url is required, such as nats://nats:4222; or nats.urlSecret, if it holds a password" (or $nats.url $nats.urlSecret) -}}
{{- if and $nats.url $nats.urlSecret -}}
  {{- fail "give nats.url or nats.urlSecret, not both" -}}
{{- end -}}
{{- if contains "@" (default "" $nats.url) -}}
  {{- fail "nats.url would show its password or token in every pod's description: use nats.urlSecret" -}}
{{- end -}}
{{- if gt (int (include "townsfolk.districts" .)) 64 -}}
  {{- fail (printf "districts: %s is more than 64 districts" .Values.districts) -}}
{{- end -}}
{{- if gt (int .Values.gateways.minReplicas) (int .Values.gateways.maxReplicas) -}}
  {{- fail "gateways.minReplicas is above gateways.maxReplicas" -}}
{{- end -}}

{{- $values := dict "world" "world.path" "districts" "districts" "key_file" "keySecret"
      "tls_cert" "tlsSecret" "tls_key" "tlsSecret" "nats" "nats.url" "cluster" "nats.cluster"
      "replicas" "nats.replicas" "nats_creds" "nats.credsSecret" "nats_ca" "nats.caSecret"
      "nats_cert" "nats.certSecret" "nats_key" "nats.certSecret" -}}
{{- range keys (default dict .Values.settings) (default dict .Values.servers.settings) -}}
  {{- if hasKey $values . -}}
    {{- fail (printf "the setting %s comes from the value %s: use that" . (get $values .)) -}}
  {{- else if has . (list "listen" "http" "config") -}}
    {{- fail (printf "the setting %s is fixed by the chart: remove it" .) -}}
  {{- else if has . (list "state" "record" "watch") -}}
    {{- fail (printf "the setting %s is for one process, not a cluster: remove it" .) -}}
  {{- end -}}
{{- end -}}
