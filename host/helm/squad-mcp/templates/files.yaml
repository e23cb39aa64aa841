{{- with include "squad-mcp.files" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "squad-mcp.name" $ }}-files
  labels:
    {{- include "squad-mcp.labels" $ | nindent 4 }}
data:
  {{- . | nindent 2 }}
{{- end }}
