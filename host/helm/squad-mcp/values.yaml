image:
  # Required. No image is published: build host/Containerfile and push it to your registry.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Required. A Secret whose keys are full variable names: SQUAD_MCP_DATABASE_URL and, as needed,
# SQUAD_MCP_MODEL_API_KEY, SQUAD_MCP_RUN_ENCRYPTION_KEY_B64, SQUAD_MCP_APPROVAL_WEBHOOK_URL and
# SQUAD_MCP_APPROVAL_WEBHOOK_SECRET. Variables with no prefix go there too.
# Restart the pods after you change it.
existingSecret: ""

# Those of docs/configuration.md, without SQUAD_MCP_. No secrets. Quote "off", which YAML reads as false.
settings:
  RUN_STATE_BACKEND: postgres
  REMOTE_PIPELINE_ENABLED: true
  LOG_FORMAT: json

# OpenID Connect providers. Required, unless settings has those for Entra.
issuers: []

# The models file of docs/models.md, as a map. Each keyEnv names a key of the Secret.
models: {}

# Further authorities to trust, also for the database, as PEM text.
caBundle: ""

replicas: 2
resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

# Drives approved runs in place of `serve`. Needs a model.
worker:
  enabled: false
  replicas: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

ingress:
  enabled: false
  # PUBLIC_URL is https://HOST unless settings has one.
  host: ""
  className: ""
  # Leave empty only if the controller has a certificate: the server refuses forwarded plain HTTP.
  tlsSecret: ""
  annotations: {}
