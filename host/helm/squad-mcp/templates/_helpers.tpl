{{/* Cut to leave room for the longest suffix, "-settings". */}}
{{- define "squad-mcp.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 54 | trimSuffix "-" -}}
{{- end -}}

{{- define "squad-mcp.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Helm reads numbers as floats and prints 1000000 as 1e+06. JSON does not, and the server reads lists in it. */}}
{{- define "squad-mcp.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toRawJson . }}{{ end -}}
{{- end -}}

{{/* The data of the files' ConfigMap; empty if there are none. */}}
{{- define "squad-mcp.files" -}}
{{- $files := dict -}}
{{- with .Values.issuers }}{{ $_ := set $files "issuers.yml" (toYaml .) }}{{ end -}}
{{- with .Values.models }}{{ $_ := set $files "models.yml" (toYaml .) }}{{ end -}}
{{- with .Values.caBundle }}{{ $_ := set $files "ca.pem" . }}{{ end -}}
{{- with $files }}{{ toYaml . }}{{ end -}}
{{- end -}}
