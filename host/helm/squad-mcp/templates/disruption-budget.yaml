{{- if gt (int .Values.replicas) 1 -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "squad-mcp.name" . }}
  labels:
    {{- include "squad-mcp.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "squad-mcp.labels" . | nindent 6 }}
      app.kubernetes.io/component: serve
{{- end }}
