# Names each reference that leads nowhere, which an API server lets pass.
.items as $all
| def of($kind): $all[] | select(.kind == $kind);
  def pods($labels):
    [of("Deployment").spec.template | select(.metadata.labels + $labels == .metadata.labels)];
  def has_port($port): any(.ports[]; .name == $port);

  (of("Service") | .metadata.name as $name | pods(.spec.selector) as $pods | .spec.ports[].targetPort
    | select(. as $port | $pods == [] or any($pods[].spec.containers[]; has_port($port) | not))
    | "Service \($name) has no pods with the port \(.)"),
  (of("PodDisruptionBudget") | select(pods(.spec.selector.matchLabels) | length != 1)
    | "Budget \(.metadata.name) does not cover one Deployment"),
  (of("HorizontalPodAutoscaler").spec.scaleTargetRef.name
    | select(IN(of("Deployment") | .metadata.name) | not) | "No Deployment \(.) to scale"),
  (of("Deployment").spec.template.spec | . as $pod | .containers[] | . as $container
    | ((.startupProbe, .livenessProbe, .readinessProbe).httpGet.port
        | select(. as $port | $container | has_port($port) | not) | "No port \(.) to probe"),
      ([.volumeMounts[] | . as $mount | $pod.volumes[] | select(.name == $mount.name)
          | (.secret.items[]?.path, (.configMap.name as $name | of("ConfigMap")
              | select(.metadata.name == $name).data | keys[]))
          | "\($mount.mountPath)/\(.)"] as $files
        | .args[] | capture("^--[a-z-]+=(?<file>/.*)").file
        | select(IN($files[]) | not) | "No volume holds \(.)"))
