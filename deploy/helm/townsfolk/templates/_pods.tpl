{{/* Settings as flags, so that they beat the image's variables and a change replaces the pods. */}}
{{- define "townsfolk.flags" -}}
{{- range $key, $value := . }}
{{- if kindIs "slice" $value }}{{ $value = join "," $value }}{{ end }}
{{- /* Helm would print a million as 1e+06. */}}
{{- if not (kindIs "string" $value) }}{{ $value = toJson $value }}{{ end }}
- {{ printf "--%s=%s" (replace "_" "-" $key) $value | quote }}
{{- end }}
{{- end }}

{{/* The selector and the pods of a Deployment. It takes the chart's `root`, and a `role`. */}}
{{- define "townsfolk.pods" -}}
{{- $root := .root }}
{{- $values := $root.Values }}
{{- $nats := $values.nats }}
{{- $server := eq .role "server" }}
{{- $own := ternary $values.servers $values.gateways $server }}
{{- $selector := printf "%s\napp.kubernetes.io/component: %s" (include "townsfolk.selector" $root) .role }}

{{- $settings := dict "listen" "0.0.0.0:7400" "http" "0.0.0.0:7401" "config" "/config/settings.yaml" }}
{{- $_ := set $settings "cluster" ($nats.cluster | default ($root.Release.Name | replace "." "-")) }}
{{- if $nats.url }}{{ $_ := set $settings "nats" $nats.url }}{{ end }}
{{- if $server }}
  {{- $_ := set $settings "districts" $values.districts }}
  {{- if $nats.replicas }}{{ $_ := set $settings "replicas" $nats.replicas }}{{ end }}
  {{- /* It is refused while any district runs. It is always given, so that `helm rollback` works too. */}}
  {{- $_ := set $settings "change_world" true }}
  {{- with $values.world.revision }}
    {{- $selector = printf "%s\ntownsfolk/world-revision: \"%d\"" $selector (int .) }}
  {{- end }}
{{- end }}
{{- range $given := list $values.settings $own.settings }}
  {{- range $key, $value := $given }}{{ $_ := set $settings $key $value }}{{ end }}
{{- end }}

{{- $secrets := list }}
{{- range $secret := list
      (dict "folder" "keys" "name" $values.keySecret "files" (dict "key_file" "town.keys"))
      (dict "folder" "tls" "name" $values.tlsSecret "files" (dict "tls_cert" "tls.crt" "tls_key" "tls.key"))
      (dict "folder" "nats-creds" "name" $nats.credsSecret "files" (dict "nats_creds" "nats.creds"))
      (dict "folder" "nats-ca" "name" $nats.caSecret "files" (dict "nats_ca" "ca.crt"))
      (dict "folder" "nats-cert" "name" $nats.certSecret "files" (dict "nats_cert" "tls.crt" "nats_key" "tls.key")) }}
  {{- if .name }}
    {{- $secrets = append $secrets . }}
    {{- range $key, $file := .files }}
      {{- $_ := set $settings $key (printf "/secrets/%s/%s" $secret.folder $file) }}
    {{- end }}
  {{- end }}
{{- end -}}

selector:
  matchLabels:
    {{- $selector | nindent 4 }}
strategy:
  rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
# Districts and clients settle before the next pod goes.
minReadySeconds: 15
template:
  metadata:
    labels:
      {{- $selector | nindent 6 }}
  spec:
    automountServiceAccountToken: false
    # A Service's variables would begin with TOWNSFOLK_, and be taken for settings.
    enableServiceLinks: false
    # A server may take 30 s to write its checkpoints.
    terminationGracePeriodSeconds: 45
    securityContext:
      runAsNonRoot: true
      # The image names its user, and Kubernetes can only tell that a number is not root.
      runAsUser: 10001
      runAsGroup: 10001
      fsGroup: 10001
      seccompProfile: {type: RuntimeDefault}
    topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            {{- $selector | nindent 12 }}
    {{- with $values.imagePullSecrets }}
    imagePullSecrets: {{ toJson . }}
    {{- end }}
    {{- with $own.nodeSelector }}
    nodeSelector: {{ toJson . }}
    {{- end }}
    {{- with $own.tolerations }}
    tolerations: {{ toJson . }}
    {{- end }}
    containers:
      - name: {{ .role }}
        image: {{ $values.image | quote }}
        args:
          {{- if $server }}
          - serve
          - {{ $values.world.path | default (ternary "/usr/share/townsfolk/examples/town" "/world" (empty $values.world.volume)) | quote }}
          {{- else }}
          - gateway
          {{- end }}
          {{- include "townsfolk.flags" $settings | trim | nindent 10 }}
        env:
          - {name: TOWNSFOLK_CACHE, value: /var/cache/townsfolk}
          # Or else the threads would follow the number of the node's cores.
          - name: TOWNSFOLK_STREAM_THREADS
            valueFrom:
              resourceFieldRef: {resource: requests.cpu, divisor: "1"}
          {{- if $server }}
          - name: TOWNSFOLK_THREADS
            valueFrom:
              resourceFieldRef: {resource: requests.cpu, divisor: "1"}
          {{- end }}
          {{- with $nats.urlSecret }}
          - name: TOWNSFOLK_NATS
            valueFrom:
              secretKeyRef: {name: {{ quote . }}, key: url}
          {{- end }}
        ports:
          - {name: game, containerPort: 7400}
          - {name: http, containerPort: 7401}
        # Not /readyz: a restart would not hurry a level's baking, nor bring NATS up.
        startupProbe:
          httpGet: {path: /healthz, port: http}
          periodSeconds: 2
          failureThreshold: 30
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 5
          timeoutSeconds: 3
        {{- if not $server }}
        # The Service drops this pod first, so that its clients reconnect to another.
        lifecycle:
          preStop:
            sleep: {seconds: 5}
        {{- end }}
        resources: {{ toJson $own.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
          - {name: config, mountPath: /config, readOnly: true}
          - {name: cache, mountPath: /var/cache/townsfolk}
          - {name: tmp, mountPath: /tmp}
          {{- if and $server $values.world.volume }}
          - {name: world, mountPath: /world, readOnly: true}
          {{- end }}
          {{- /* Whole folders, as a file that is mounted alone is never renewed. */}}
          {{- range $secrets }}
          - {name: {{ .folder }}, mountPath: /secrets/{{ .folder }}, readOnly: true}
          {{- end }}
    volumes:
      - name: config
        configMap: {name: {{ include "townsfolk.name" $root }}-config}
      - {name: cache, emptyDir: {}}
      - {name: tmp, emptyDir: {}}
      {{- if and $server $values.world.volume }}
      - name: world
        {{- toYaml $values.world.volume | nindent 8 }}
      {{- end }}
      {{- range $secrets }}
      - name: {{ .folder }}
        secret:
          secretName: {{ quote .name }}
          defaultMode: {{ 0440 }}
          items:
            {{- range .files }}
            - {key: {{ . }}, path: {{ . }}}
            {{- end }}
      {{- end }}
{{- end }}
