{{- $fixed := dict "LOCAL_TRIAL" "false" "METRICS_ADDRESS" "0.0.0.0:9464" "WORKER_ENABLED" (ternary "true" "false" .Values.worker.enabled) }}
{{- if .Values.issuers }}{{ $_ := set $fixed "ISSUERS_FILE" "/etc/squad-mcp/issuers.yml" }}{{ end }}
{{- if .Values.models }}{{ $_ := set $fixed "MODELS_FILE" "/etc/squad-mcp/models.yml" }}{{ end }}
{{- if .Values.caBundle }}{{ $_ := set $fixed "CA_FILE" "/etc/squad-mcp/ca.pem" }}{{ end }}
{{- $secrets := list "DATABASE_URL" "MODEL_API_KEY" "RUN_ENCRYPTION_KEY_B64" "RUN_ENCRYPTION_OLD_KEYS_B64" "APPROVAL_WEBHOOK_URL" "APPROVAL_WEBHOOK_SECRET" }}

{{- $all := deepCopy $fixed }}
{{- range $name, $value := .Values.settings }}
  {{- if or (hasPrefix "SQUAD_MCP_" $name) (not (regexMatch "^[A-Z][A-Z0-9_]*$" $name)) }}
    {{- fail (printf "settings.%s: write the name in capitals and without SQUAD_MCP_" $name) }}
  {{- else if has $name $secrets }}
    {{- fail (printf "settings.%s is a secret: put SQUAD_MCP_%s in the Secret that existingSecret names" $name $name) }}
  {{- else if eq $name "INTERNAL_API_TOKEN" }}
    {{- fail "settings.INTERNAL_API_TOKEN is a secret: put it, with no prefix, in the Secret that existingSecret names" }}
  {{- else if hasKey $fixed $name }}
    {{- fail (printf "settings.%s: leave it out, since the chart sets it to %s" $name (get $fixed $name)) }}
  {{- end }}
  {{- with include "squad-mcp.text" $value }}{{ $_ := set $all $name . }}{{ end }}
{{- end }}
{{- if and .Values.ingress.enabled (not $all.PUBLIC_URL) }}
  {{- $_ := set $all "PUBLIC_URL" (printf "https://%s" .Values.ingress.host) }}
{{- end }}

{{- if not (or $all.ISSUERS_FILE (and $all.AUDIENCE $all.JWKS_URI (or $all.ALLOWED_TENANTS $all.ALLOWED_ISSUERS))) }}
  {{- fail "sign-in is required: set issuers, or for Entra settings.AUDIENCE, settings.JWKS_URI and settings.ALLOWED_TENANTS (or ALLOWED_ISSUERS)" }}
{{- end }}
{{- if not (has $all.RUN_STATE_BACKEND (list "postgres" "table")) }}
  {{- fail "settings.RUN_STATE_BACKEND must be postgres or table: the pods have no disk for the file store" }}
{{- end }}
{{- if and .Values.worker.enabled (not (or $all.MODELS_FILE $all.MODEL $all.MODEL_ENDPOINT $all.MODEL_BACKEND)) }}
  {{- fail "worker.enabled needs a model: set models, or settings.MODEL_ENDPOINT and settings.MODEL_DEPLOYMENT" }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "squad-mcp.name" . }}-settings
  labels:
    {{- include "squad-mcp.labels" . | nindent 4 }}
data:
  {{- range $name, $text := $all }}
  SQUAD_MCP_{{ $name }}: {{ quote $text }}
  {{- end }}
