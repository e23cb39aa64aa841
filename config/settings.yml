# Every setting. `squad-mcp settings` prints these, and the tables of docs/configuration.md are made from them.
# `default` is given only where setting the variable to it is the same as leaving it unset.

- group: General
  settings:
    - { name: SQUAD_MCP_CAST_DIR, meaning: The folder of the default cast. }
    - { name: SQUAD_MCP_BOARD_FILE, meaning: The board's `squad.yml`. }
    - { name: SQUAD_MCP_TEAMS, meaning: "Named teams, as a list of `name=folder`." }
    - { name: ConnectionStrings__squad, meaning: "The default team, as a folder or connection string. `SQUAD_MCP_CAST_DIR` wins." }
    - { name: ConnectionStrings__squad-NAME, meaning: "The team `NAME`, likewise. `SQUAD_MCP_TEAMS` wins." }
    - { name: ConnectionStrings__NAME, meaning: "The same, if the value starts with `squad://`." }
    - { name: SQUAD_MCP_TRIAGE, meaning: "Routes each `squad_run` by meaning, for one more model call. On by default, except in the library." }
    - { name: SQUAD_MCP_DATASOURCES_FILE, meaning: A YAML file of datasources for the default cast. }
    - { name: SQUAD_MCP_SIGNING_KEY_FILE, meaning: "The private key that signs decisions, from `squad-mcp keys new`." }
    - { name: SQUAD_MCP_CA_FILE, meaning: A PEM file of further authorities to trust for outgoing TLS. }

- group: Models
  settings:
    - { name: SQUAD_MCP_MODEL, meaning: "The default model, as `--model` names it." }
    - { name: SQUAD_MCP_MODELS_FILE, meaning: A YAML file of named models. }
    - { name: SQUAD_MCP_ALLOWED_MODEL_ENDPOINTS, meaning: "If set, every model's endpoint must be in this list." }
    - { name: OPENAI_API_KEY, meaning: The key for `openai/NAME` and `responses/NAME`. }
    - { name: OPENAI_BASE_URL, meaning: Another endpoint for those and `codex-cli`. }
    - { name: ANTHROPIC_API_KEY, meaning: The key for `anthropic/NAME`. }
    - { name: ANTHROPIC_BASE_URL, meaning: Another endpoint for that and `claude-cli`. }
    - name: SQUAD_MCP_MODEL_ENDPOINT
      meaning: >-
        Names one model without a file. With `openai`, an address ending in `/v1`, `/VERSION/openai` or
        `/chat/completions` is called in OpenAI's form, any other in Azure's.
    - { name: SQUAD_MCP_MODEL_BACKEND, default: "openai", meaning: "That model's `api`, as in the models file. A program needs no endpoint." }
    - { name: SQUAD_MCP_MODEL_DEPLOYMENT, meaning: Its name. By default what follows `/deployments/` in the endpoint. }
    - { name: SQUAD_MCP_MODEL_DEPLOYMENT_FAST, meaning: "Another model there, for `tier: fast`." }
    - { name: SQUAD_MCP_MODEL_API_KEY, meaning: "Its key. Without one, an Azure host gets an Entra token and others get no credential." }
    - { name: SQUAD_MCP_MODEL_TOKEN_SCOPE, default: "https://cognitiveservices.azure.com/.default", meaning: That token's scope. }
    - { name: SQUAD_MCP_MODEL_API_VERSION, meaning: "Azure's `api-version`, unless the endpoint has one. By default `2024-10-21`, then `/openai/v1` if refused." }
    - { name: SQUAD_MCP_MODEL_REASONING_EFFORT, meaning: "`none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`." }
    - { name: SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS, meaning: "Each call's output limit. By default 4096, or up to 16384 for a model that may reason." }
    - { name: SQUAD_MCP_MODEL_TIMEOUT_MS, meaning: "The time for one answer. By default 180000, or 600000 for a model that may reason." }
    - { name: SQUAD_MCP_MODEL_CONTEXT_TOKENS, meaning: "The model's window, which reviews are split to fit. Otherwise 128000 is assumed." }
    - { name: SQUAD_MCP_MODEL_CONCURRENCY, meaning: "One process's calls to a model at once. By default unlimited, or 4 for a program." }
    - { name: SQUAD_MCP_COPILOT_PATH, meaning: "The program for `copilot-cli`, if not `copilot`." }

- group: Prices and caps
  settings:
    - { name: SQUAD_MCP_PRICE_INPUT_PER_MTOK, meaning: US dollars per million input tokens. Otherwise 5 is assumed. }
    - { name: SQUAD_MCP_PRICE_OUTPUT_PER_MTOK, meaning: The same for output. Otherwise 20 is assumed. }
    - { name: SQUAD_MCP_PRICE_CACHED_INPUT_PER_MTOK, meaning: "The same for cached input. By default the input price, or a tenth for Anthropic." }
    - { name: SQUAD_MCP_RUN_COST_CEILING_USD, default: "25", meaning: The most that one run spends. }
    - { name: SQUAD_MCP_TENANT_COST_CEILING_USD, default: "500", meaning: The most that one tenant spends in a UTC month. }
    - { name: SQUAD_MCP_TENANT_CONCURRENCY, default: "4", meaning: How many runs of one tenant are driven at once. }
    - { name: SQUAD_MCP_HELD_RUNS_PER_PERSON, default: "50", meaning: How many held or unfinished enforced runs one HTTP caller may have. }

- group: Tools
  settings:
    - { name: SQUAD_MCP_TOOLSETS, default: "squad", meaning: "The tools to offer: any of `squad`, `workflow`, `team` and `conversation`." }
    - { name: SQUAD_MCP_REMOTE_PIPELINE_ENABLED, meaning: "Offers `squad_run`, reviews, councils and approvals over HTTP. By default on only in the local trial." }
    - { name: SQUAD_MCP_ENABLE_BUSINESS_TOOLS, default: "false", meaning: Offers `squad_backlog` and `squad_business_plan`. }
    - { name: SQUAD_MCP_ENABLE_MEMORY, default: "false", meaning: Offers notes. Recall by `project` needs no setting. }
    - { name: SQUAD_MCP_ENABLE_ARTIFACTS, default: "false", meaning: "With memory enabled, offers `squad_history`." }
    - { name: SQUAD_MCP_MEMORY_AUTO_ENABLED, default: "false", meaning: "With memory enabled, gives every run a project." }
    - { name: SQUAD_MCP_MEMORY_DEFAULT_PROJECT, default: "default", meaning: "That project, if the run names none." }
    - { name: SQUAD_MCP_MEMORY_DIR, meaning: Any value offers notes on stdio. The folder is unused. }
    - { name: SQUAD_MCP_ENABLE_RENDER_PPTX, default: "false", meaning: Offers `squad_render_pptx`. }
    - { name: SQUAD_MCP_RENDER_BRAND_TEMPLATE_PATH, meaning: A template for decks. }
    - { name: SQUAD_MCP_RENDER_SAS_TTL_MINUTES, default: "60", meaning: "How long a deck's link lasts, up to 1440." }

- group: HTTP and sign-in
  settings:
    - { name: PORT, default: "3000", meaning: The port of `serve`; 0 picks a free one. }
    - { name: MCP_SERVER_PORT, meaning: Used if `PORT` is unset. }
    - { name: SQUAD_MCP_BIND, meaning: "An IP address, optionally with a port. By default `127.0.0.1`, or `0.0.0.0` with sign-in." }
    - { name: SQUAD_MCP_PUBLIC_URL, meaning: "Where callers reach the server. It sets the allowed Host, the OAuth resource and links." }
    - { name: SQUAD_MCP_ALLOWED_ORIGINS, meaning: "Browser origins besides the server's own, without `*`." }
    - { name: SQUAD_MCP_REPLY_DEADLINE_MS, default: "25000", meaning: How long a tool call waits before answering `running`. }
    - { name: SQUAD_MCP_LOCAL_TRIAL, default: "true", meaning: "With `false`, `serve` does not start without sign-in." }
    - { name: SQUAD_MCP_ISSUERS_FILE, meaning: A YAML file of OpenID Connect providers. }
    - { name: SQUAD_MCP_AUDIENCE, meaning: "Entra's audience: `api://CLIENT_ID` or the bare id." }
    - { name: SQUAD_MCP_JWKS_URI, meaning: Where Entra's signing keys are fetched. }
    - { name: SQUAD_MCP_ALLOWED_TENANTS, meaning: Entra tenant ids. By default any tenant of a trusted issuer. }
    - { name: SQUAD_MCP_ALLOWED_ISSUERS, meaning: "Trusted Entra issuers, which may hold `{tenantid}`. By default the allowed tenants'." }
    - { name: SQUAD_MCP_CONSOLE_CLIENT_ID, meaning: The console's OAuth client. By default the audience's. }
    - { name: INTERNAL_API_TOKEN, meaning: "The service token, sent as `X-Internal-Token`." }
    - { name: SQUAD_MCP_INTERNAL_TOKEN_TENANT, default: "local", meaning: Its tenant. }
    - { name: SQUAD_MCP_INTERNAL_TOKEN_SCOPES, default: "Squad.Query", meaning: "Its scopes, never `Squad.Operate`." }

- group: Approvals and workers
  settings:
    - { name: SQUAD_MCP_REQUIRE_SECOND_APPROVER, default: "false", meaning: "Someone other than the requester must approve, through the admin API." }
    - { name: SQUAD_MCP_APPROVAL_WEBHOOK_URL, meaning: Gets a notice of each hold. }
    - { name: SQUAD_MCP_APPROVAL_WEBHOOK_SECRET, meaning: "Signs those notices: at least 16 bytes, as text or `whsec_` and base64." }
    - { name: SQUAD_MCP_WORKER_ENABLED, default: "false", meaning: "`serve` leaves approved runs to a worker." }
    - { name: SQUAD_MCP_WORKER_INTERVAL_MS, default: "5000", meaning: How often to look for due runs. }
    - { name: SQUAD_MCP_WORKER_ONCE, default: "false", meaning: The same as `worker --once`. }
    - { name: SQUAD_MCP_LEASE_MS, default: "30000", meaning: How long a silent process keeps a run. }

- group: Store
  settings:
    - { name: SQUAD_MCP_RUN_STATE_BACKEND, default: "file", meaning: "`file` (SQLite), `postgres` or `table` (Azure)." }
    - { name: SQUAD_MCP_RUN_STATE_DIR, default: ".squad-mcp", meaning: The `file` store's folder. }
    - { name: SQUAD_MCP_DATABASE_URL, meaning: "`postgres://USER:PASSWORD@HOST:PORT/DATABASE`, with the password percent-encoded." }
    - { name: SQUAD_MCP_DATABASE_POOL_SIZE, default: "10", meaning: The most connections of one process. }
    - { name: SQUAD_MCP_RUN_ENCRYPTION_KEY_B64, meaning: "Encrypts what is stored: 32 bytes in base64." }
    - { name: SQUAD_MCP_RUN_ENCRYPTION_OLD_KEYS_B64, meaning: "Earlier keys, which only decrypt." }
    - { name: SQUAD_MCP_RUN_RETENTION_DAYS, meaning: "Days to keep an ended run. Unset, runs are kept forever." }
    - { name: SQUAD_MCP_WORKFLOW_RETENTION_DAYS, meaning: The same for an unchanged workflow. }
    - { name: SQUAD_MCP_MESSAGE_RETENTION_DAYS, meaning: The same for room messages and deleted teams. }

- group: Azure
  settings:
    - name: SQUAD_MCP_AZURE_CREDENTIAL
      meaning: "`managed-identity` (the default with `IDENTITY_ENDPOINT`), `workload-identity`, `client-secret` or `cli`. No other is tried."
    - { name: AZURE_TENANT_ID, meaning: For `client-secret` and `workload-identity`. }
    - { name: AZURE_CLIENT_ID, meaning: "For those, or to pick a user-assigned managed identity." }
    - { name: AZURE_CLIENT_SECRET, meaning: For `client-secret`. }
    - { name: AZURE_FEDERATED_TOKEN_FILE, meaning: For `workload-identity`. }
    - { name: IDENTITY_ENDPOINT, meaning: Set by Azure for a managed identity. }
    - { name: IDENTITY_HEADER, meaning: Required with it. }
    - { name: SQUAD_MCP_STORAGE_ACCOUNT, meaning: The storage account for the `table` store and decks. }
    - { name: SQUAD_MCP_STORAGE_TABLE_ENDPOINT, meaning: "An `https://` address instead, for another cloud or an emulator." }
    - { name: SQUAD_MCP_STORAGE_BLOB_ENDPOINT, meaning: The same for blobs. }
    - { name: SQUAD_MCP_RUN_TABLE_NAME, default: "squadruns", meaning: The store's table. }
    - { name: SQUAD_MCP_RENDER_BLOB_CONTAINER, default: "renders", meaning: The container for decks. }

- group: Logs, metrics and traces
  settings:
    - { name: SQUAD_MCP_LOG, meaning: "`off`, `error`, `warn`, `info`, `debug` or `trace`. By default `info` for `serve` and `worker`, else `warn`." }
    - { name: SQUAD_MCP_LOG_FORMAT, default: "text", meaning: "`text` or `json`." }
    - { name: SQUAD_MCP_METRICS_ADDRESS, meaning: "Serves metrics without a token, on a loopback port or an address like `0.0.0.0:9464`." }
    - { name: OTEL_EXPORTER_OTLP_ENDPOINT, meaning: A collector's base address. Turns traces on. }
    - { name: OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, meaning: "The whole address for traces, used instead." }
    - { name: OTEL_EXPORTER_OTLP_PROTOCOL, default: "http/protobuf", meaning: "`http/protobuf` or `http/json`." }
    - { name: OTEL_EXPORTER_OTLP_TRACES_PROTOCOL, meaning: Overrides that. }
    - { name: OTEL_SERVICE_NAME, meaning: "By default `service.name` in `OTEL_RESOURCE_ATTRIBUTES`, else `squad-mcp`." }
    - { name: OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, default: "false", meaning: "With `true`, spans hold the start of each prompt and reply." }
    - { name: OTEL_SDK_DISABLED, default: "false", meaning: "`true` turns traces off." }
    - { name: OTEL_TRACES_EXPORTER, meaning: "`none` turns traces off." }
