apiVersion: v1
kind: Service
metadata:
  name: {{ include "squad-mcp.name" . }}
  labels:
    {{- include "squad-mcp.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "squad-mcp.labels" . | nindent 4 }}
    app.kubernetes.io/component: serve
  # The metrics port asks for no token, so it is left out, and no Ingress can reach it.
  ports:
    - { name: http, port: 80, targetPort: http }
