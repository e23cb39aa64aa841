metadata description = 'squad-mcp on Azure Container Apps. host/RUNBOOK.md has the steps around it.'

@description('Lists are comma-separated. What is left out takes the default of the server, unless noted.')
@sealed()
type Squad = {
  @description('api://<client id> of the app registration.')
  @minLength(1)
  audience: string
  @description('Default: the tenant of this subscription.')
  allowedTenants: string?
  @description('Default: the issuer of Entra in this cloud.')
  allowedIssuers: string?
  @description('Default: the signing keys of Entra.')
  jwksUri: string?
  @description('Default: the origin of Copilot Studio.')
  allowedOrigins: string?
  @minLength(1)
  modelEndpoint: string
  allowedModelEndpoints: string?
  @minLength(1)
  modelDeployment: string
  modelDeploymentFast: string?
  modelApiVersion: string?
  @minValue(0)
  tenantConcurrency: int?
  @description('Model spend per tenant and month.')
  @minValue(0)
  tenantCostCeilingUsd: int?
  @minValue(0)
  runCostCeilingUsd: int?
}

param squad Squad

@description('Lower-case letters, digits and hyphens, with a letter first.')
@minLength(3)
@maxLength(12)
param namePrefix string = 'squadmcp'
param location string = resourceGroup().location

param containerImage string
@description('The registry to sign in to with the identity. Empty for a public image.')
param containerRegistryServer string = ''
@description('If named, the identity gets AcrPull on this registry.')
param containerRegistryName string = ''
param containerRegistryResourceGroup string = resourceGroup().name

@description('If named, the identity gets Cognitive Services OpenAI User on this account.')
param modelAccountName string = ''
param modelAccountResourceGroup string = resourceGroup().name
@description('Only for a model that does not take Entra tokens.')
@secure()
param modelApiKey string = ''
@description('USD per million input tokens, such as 2.50. The ceilings are counted in these prices.')
@minLength(1)
param priceInputPerMTok string
@description('USD per million output tokens.')
@minLength(1)
param priceOutputPerMTok string

@description('Seals every stored record: 32 bytes in base64.')
@secure()
@minLength(43)
@maxLength(44)
param runEncryptionKeyBase64 string
@description('Comma-separated keys that only open records.')
@secure()
param runEncryptionOldKeysBase64 string = ''
param runTableName string = 'squadruns'
@description('0 keeps finished runs for ever.')
@minValue(0)
@maxValue(36500)
param runRetentionDays int = 0

@description('Offers squad_run, behind the approval of an operator.')
param enableRemotePipeline bool = false
param requireSecondApprover bool = false
@description('Is told when a run is held.')
@secure()
param approvalWebhookUrl string = ''
@description('Signs those notices.')
@secure()
param approvalWebhookSecret string = ''
// With neither the job nor minReplicas, a run stops at scale-in, and resumes when a request wakes the app.
@description('Drives approved runs in a scheduled job, since background work keeps no replica of the app alive.')
param enableWorker bool = false
param workerCron string = '*/5 * * * *'

@description('Lets another service call with X-Internal-Token. Its tenant and scopes go in extraSettings.')
@secure()
param internalApiToken string = ''
@description('Leave this out. It fills the secrets that are not in use, since Azure refuses an empty one.')
@secure()
param unusedSecretValue string = newGuid()

param enableBusinessTools bool = false
param enableRenderPptx bool = false
param renderBlobContainer string = 'renders'
@minValue(5)
@maxValue(1440)
param renderSasTtlMinutes int = 60
@description('A .pptx inside the image.')
param renderBrandTemplatePath string = ''

@description('The only address that the app answers on, if a gateway stands in front. Default: its own.')
param publicUrl string = ''
@description('The app registration that the console signs in with. Default: that of the audience.')
param consoleClientId string = ''
@description('More environment variables, by full name; they override those of the template. Not for secrets.')
param extraSettings { *: string } = {}

@minValue(0)
param minReplicas int = 0
@minValue(1)
param maxReplicas int = 5
@minValue(30)
@maxValue(730)
param logRetentionDays int = 30

@description('Per month, for this resource group, in the billing currency. It sends mail and stops nothing.')
@minValue(1)
param budgetAmountUsd int = 500
@description('The first day of the month in which the budget is made, as YYYY-MM-01. Azure refuses to change it later.')
param budgetStartDate string = ''
@description('A budget needs this and budgetStartDate. With neither, none is made.')
param budgetAlertEmails string[] = []

var appName = '${namePrefix}-app'
var port = 3000

var allSecrets = [
  { name: 'run-encryption-key', setting: 'SQUAD_MCP_RUN_ENCRYPTION_KEY_B64', value: runEncryptionKeyBase64 }
  { name: 'run-encryption-old-keys', setting: 'SQUAD_MCP_RUN_ENCRYPTION_OLD_KEYS_B64', value: runEncryptionOldKeysBase64 }
  { name: 'model-api-key', setting: 'SQUAD_MCP_MODEL_API_KEY', value: modelApiKey }
  { name: 'approval-webhook-url', setting: 'SQUAD_MCP_APPROVAL_WEBHOOK_URL', value: approvalWebhookUrl }
  { name: 'approval-webhook-secret', setting: 'SQUAD_MCP_APPROVAL_WEBHOOK_SECRET', value: approvalWebhookSecret }
  { name: 'internal-api-token', setting: 'INTERNAL_API_TOKEN', value: internalApiToken }
]
var secrets = filter(allSecrets, secret => !empty(secret.value))

// The defaults of the server are those of the public cloud. Elsewhere only the issuer, the signing keys and the storage
// hosts follow: not the runbook, the connector or SQUAD_MCP_MODEL_TOKEN_SCOPE. In China, set squad.allowedIssuers too,
// since the issuer is not the sign-in host.
var isPublicCloud = environment().name == 'AzureCloud'
var cloudIssuer = isPublicCloud ? '' : '${environment().authentication.loginEndpoint}{tenantid}/v2.0'

var settings = {
  PORT: port
  AZURE_CLIENT_ID: identity.properties.clientId
  SQUAD_MCP_AZURE_CREDENTIAL: 'managed-identity'
  SQUAD_MCP_PUBLIC_URL: empty(publicUrl) ? 'https://${appName}.${appEnvironment.properties.defaultDomain}' : publicUrl
  SQUAD_MCP_AUDIENCE: squad.audience
  SQUAD_MCP_ALLOWED_TENANTS: squad.?allowedTenants ?? tenant().tenantId
  SQUAD_MCP_ALLOWED_ISSUERS: squad.?allowedIssuers ?? cloudIssuer
  SQUAD_MCP_JWKS_URI: squad.?jwksUri ?? '${environment().authentication.loginEndpoint}common/discovery/v2.0/keys'
  SQUAD_MCP_ALLOWED_ORIGINS: squad.?allowedOrigins ?? 'https://copilotstudio.microsoft.com'
  SQUAD_MCP_CONSOLE_CLIENT_ID: consoleClientId
  SQUAD_MCP_MODEL_ENDPOINT: squad.modelEndpoint
  SQUAD_MCP_ALLOWED_MODEL_ENDPOINTS: squad.?allowedModelEndpoints ?? ''
  SQUAD_MCP_MODEL_DEPLOYMENT: squad.modelDeployment
  SQUAD_MCP_MODEL_DEPLOYMENT_FAST: squad.?modelDeploymentFast ?? ''
  SQUAD_MCP_MODEL_API_VERSION: squad.?modelApiVersion ?? ''
  SQUAD_MCP_PRICE_INPUT_PER_MTOK: priceInputPerMTok
  SQUAD_MCP_PRICE_OUTPUT_PER_MTOK: priceOutputPerMTok
  SQUAD_MCP_TENANT_CONCURRENCY: squad.?tenantConcurrency ?? ''
  SQUAD_MCP_TENANT_COST_CEILING_USD: squad.?tenantCostCeilingUsd ?? ''
  SQUAD_MCP_RUN_COST_CEILING_USD: squad.?runCostCeilingUsd ?? ''
  // Even without the pipeline: spend is counted in the store, and the disk of a replica does not last.
  SQUAD_MCP_RUN_STATE_BACKEND: 'table'
  SQUAD_MCP_STORAGE_ACCOUNT: storage.outputs.accountName
  SQUAD_MCP_STORAGE_TABLE_ENDPOINT: isPublicCloud ? '' : 'https://${storage.outputs.accountName}.table.${environment().suffixes.storage}'
  SQUAD_MCP_STORAGE_BLOB_ENDPOINT: isPublicCloud ? '' : 'https://${storage.outputs.accountName}.blob.${environment().suffixes.storage}'
  SQUAD_MCP_RUN_TABLE_NAME: runTableName
  SQUAD_MCP_RUN_RETENTION_DAYS: runRetentionDays == 0 ? '' : runRetentionDays
  SQUAD_MCP_REMOTE_PIPELINE_ENABLED: enableRemotePipeline
  SQUAD_MCP_REQUIRE_SECOND_APPROVER: requireSecondApprover
  SQUAD_MCP_WORKER_ENABLED: enableWorker
  SQUAD_MCP_ENABLE_BUSINESS_TOOLS: enableBusinessTools
  SQUAD_MCP_ENABLE_RENDER_PPTX: enableRenderPptx
  SQUAD_MCP_RENDER_BLOB_CONTAINER: renderBlobContainer
  SQUAD_MCP_RENDER_SAS_TTL_MINUTES: renderSasTtlMinutes
  SQUAD_MCP_RENDER_BRAND_TEMPLATE_PATH: renderBrandTemplatePath
  // Nothing reads this. A changed secret alone starts no new revision, and a changed variable does.
  SECRETS_FINGERPRINT: uniqueString(string(secrets))
}

var variables = map(items(union(settings, extraSettings)), item => { name: item.key, value: string(item.value) })

var container = {
  name: 'squad-mcp'
  image: containerImage
  resources: { cpu: json('0.5'), memory: '1Gi' }
  env: concat(
    filter(variables, variable => !empty(variable.value)),
    map(secrets, secret => { name: secret.setting, secretRef: secret.name })
  )
}
// A secret must outlast the revisions that refer to it, so all stay declared. The filler is random because the
// outgoing revision reads it if it restarts, and would take a known one as its service token.
var containerSecrets = map(
  allSecrets,
  secret => { name: secret.name, value: empty(secret.value) ? unusedSecretValue : secret.value }
)
var registries = empty(containerRegistryServer) ? [] : [{ server: containerRegistryServer, identity: identity.id }]

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${namePrefix}-id'
  location: location
}

module storage 'storage.bicep' = {
  name: '${namePrefix}-storage'
  params: {
    name: take('${toLower(replace(namePrefix, '-', ''))}${uniqueString(resourceGroup().id, namePrefix)}', 24)
    location: location
    principalId: identity.properties.principalId
    tableName: runTableName
    enableRenders: enableRenderPptx
    renderContainerName: renderBlobContainer
  }
}

module registryRole 'registry-role.bicep' = if (!empty(containerRegistryName)) {
  name: '${namePrefix}-registry-role'
  scope: resourceGroup(containerRegistryResourceGroup)
  params: { registryName: containerRegistryName, principalId: identity.properties.principalId }
}

module modelRole 'model-role.bicep' = if (!empty(modelAccountName)) {
  name: '${namePrefix}-model-role'
  scope: resourceGroup(modelAccountResourceGroup)
  params: { accountName: modelAccountName, principalId: identity.properties.principalId }
}

resource logs 'Microsoft.OperationalInsights/workspaces@2022-10-01' = {
  name: '${namePrefix}-logs'
  location: location
  properties: { sku: { name: 'PerGB2018' }, retentionInDays: logRetentionDays }
}

resource appEnvironment 'Microsoft.App/managedEnvironments@2024-03-01' = {
  name: '${namePrefix}-env'
  location: location
  properties: {
    appLogsConfiguration: {
      destination: 'log-analytics'
      logAnalyticsConfiguration: { customerId: logs.properties.customerId, sharedKey: logs.listKeys().primarySharedKey }
    }
  }
}

// The server checks tokens itself. Platform authentication in front would hide its OAuth metadata and probes.
resource app 'Microsoft.App/containerApps@2024-03-01' = {
  name: appName
  location: location
  identity: { type: 'UserAssigned', userAssignedIdentities: { '${identity.id}': {} } }
  dependsOn: [registryRole, modelRole]
  properties: {
    environmentId: appEnvironment.id
    configuration: {
      activeRevisionsMode: 'Single'
      ingress: { external: true, targetPort: port, allowInsecure: false }
      registries: registries
      secrets: containerSecrets
    }
    template: {
      containers: [
        {
          name: container.name
          image: container.image
          resources: container.resources
          env: container.env
          probes: [
            { type: 'Startup', httpGet: { path: '/healthz', port: port }, periodSeconds: 3, failureThreshold: 10 }
            { type: 'Liveness', httpGet: { path: '/healthz', port: port }, periodSeconds: 10, timeoutSeconds: 3 }
            // Not /ready: Container Apps restarts an unready replica, which would lose answers that wait for the store.
            { type: 'Readiness', httpGet: { path: '/healthz', port: port }, periodSeconds: 5, timeoutSeconds: 3 }
          ]
        }
      ]
      scale: {
        minReplicas: minReplicas
        maxReplicas: maxReplicas
        rules: [{ name: 'requests', http: { metadata: { concurrentRequests: '20' } } }]
      }
    }
  }
}

resource worker 'Microsoft.App/jobs@2024-03-01' = if (enableWorker) {
  name: '${namePrefix}-worker'
  location: location
  identity: { type: 'UserAssigned', userAssignedIdentities: { '${identity.id}': {} } }
  dependsOn: [registryRole, modelRole]
  properties: {
    environmentId: appEnvironment.id
    configuration: {
      // Executions may overlap or time out: a lease keeps each run to one driver, and the next one resumes it.
      triggerType: 'Schedule'
      scheduleTriggerConfig: { cronExpression: workerCron, parallelism: 1, replicaCompletionCount: 1 }
      replicaTimeout: 1800
      replicaRetryLimit: 1
      registries: registries
      secrets: containerSecrets
    }
    template: { containers: [union(container, { args: ['worker', '--once'] })] }
  }
}

// Optional, because a new subscription refuses budgets. Either parameter asks for it, so that half of one fails aloud.
resource budget 'Microsoft.Consumption/budgets@2023-05-01' = if (!empty(budgetStartDate) || !empty(budgetAlertEmails)) {
  name: '${namePrefix}-budget'
  properties: {
    category: 'Cost'
    amount: budgetAmountUsd
    timeGrain: 'Monthly'
    timePeriod: { startDate: budgetStartDate }
    notifications: toObject(
      [70, 90, 100],
      percent => 'actual${percent}',
      percent => { enabled: true, operator: 'GreaterThanOrEqualTo', threshold: percent, contactEmails: budgetAlertEmails }
    )
  }
}

output mcpFqdn string = app.properties.configuration.ingress.fqdn
output appPrincipalId string = identity.properties.principalId
output appClientId string = identity.properties.clientId
output runStateStorageAccount string = storage.outputs.accountName
