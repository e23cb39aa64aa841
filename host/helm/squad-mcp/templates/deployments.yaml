{{- $name := include "squad-mcp.name" . }}
{{- $files := include "squad-mcp.files" . }}
{{- $repository := required "image.repository is required: no image is published, so build host/Containerfile and push it to your registry" .Values.image.repository }}
{{- $tag := include "squad-mcp.text" .Values.image.tag | default .Chart.AppVersion }}
{{- $secret := required "existingSecret is required: name a Secret that holds SQUAD_MCP_DATABASE_URL and any keys" .Values.existingSecret }}
{{- $commands := dict "serve" .Values }}
{{- if .Values.worker.enabled }}{{ $_ := set $commands "worker" .Values.worker }}{{ end }}
{{- range $command, $own := $commands }}
{{- $serves := eq $command "serve" }}
{{- $probed := ternary "http" "metrics" $serves }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}{{ if not $serves }}-worker{{ end }}
  labels:
    {{- include "squad-mcp.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $command }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels:
      {{- include "squad-mcp.labels" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $command }}
  template:
    metadata:
      labels:
        {{- include "squad-mcp.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $command }}
      annotations:
        checksum/settings: {{ include (print $.Template.BasePath "/settings.yaml") $ | sha256sum | quote }}
        checksum/files: {{ sha256sum $files | quote }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
        prometheus.io/path: /metrics
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A process ends within 25 s of SIGTERM, which follows any preStop sleep.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: {{ $command }}
          image: "{{ $repository }}:{{ $tag }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [{{ $command }}]
          # The later source wins, so the Secret cannot undo a setting.
          envFrom:
            - secretRef:
                name: {{ quote $secret }}
            - configMapRef:
                name: {{ $name }}-settings
          ports:
            {{- if $serves }}
            - { name: http, containerPort: 3000 }
            {{- end }}
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: {{ $probed }} }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 30
          # Not /ready: a restart during a store outage loses the answers that wait to be recorded.
          livenessProbe:
            httpGet: { path: /healthz, port: {{ $probed }} }
            timeoutSeconds: 3
          {{- if $serves }}
          # Kubernetes only withholds traffic from a pod that is not ready. The store is given 2 s.
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          # Keeps serving until the Service has dropped this pod.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            {{- toYaml $own.resources | nindent 12 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $files }}
            - { name: files, mountPath: /etc/squad-mcp, readOnly: true }
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- if $files }}
        - name: files
          configMap:
            name: {{ $name }}-files
        {{- end }}
{{- end }}
