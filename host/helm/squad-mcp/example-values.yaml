# kubectl create secret generic squad-mcp-secrets --from-env-file=secrets.env
# helm install squad-mcp host/helm/squad-mcp -f host/helm/squad-mcp/example-values.yaml
#
# secrets.env:
#   SQUAD_MCP_DATABASE_URL=postgres://USER:PASSWORD@HOST/DATABASE
#   SQUAD_MCP_MODEL_API_KEY=KEY
#   SQUAD_MCP_RUN_ENCRYPTION_KEY_B64=OUTPUT_OF_openssl_rand_-base64_32
existingSecret: squad-mcp-secrets

# Your own build of host/Containerfile.
image:
  repository: registry.example.com/squad-mcp
  tag: "0.1.0"

issuers:
  - issuer: https://id.example.com
    audience: squad
    tenant: acme
    groupsClaim: groups
    operators: [board]
    readers: [staff]

settings:
  MODEL_ENDPOINT: https://models.example.com/v1
  MODEL_DEPLOYMENT: your-model
  MODEL_CONTEXT_TOKENS: 1000000
  PRICE_INPUT_PER_MTOK: 1.25
  PRICE_OUTPUT_PER_MTOK: 10
  TENANT_COST_CEILING_USD: 200
  REQUIRE_SECOND_APPROVER: true

worker:
  enabled: true

ingress:
  enabled: true
  host: squad.example.com
  className: nginx
  tlsSecret: squad-mcp-tls
  annotations:
    # Answers are streamed.
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
