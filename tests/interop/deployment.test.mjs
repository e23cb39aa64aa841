// Compiles the Bicep, works out what it would deploy, and gives that environment to the real settings parser.
// Also runs the runbook's commands, with a stand-in for `az`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { BINARY, folder } from './harness.mjs';

const INFRA = join(import.meta.dirname, '../../host/infra');
const TENANT = '11111111-1111-1111-1111-111111111111';
const IDENTITY = '22222222-2222-2222-2222-222222222222';
const DOMAIN = 'environment.example';
const PUBLIC_CLOUD = { name: 'AzureCloud', authentication: { loginEndpoint: 'https://login.example/' }, suffixes: { storage: 'core.example' } };
const OTHER_CLOUD = { ...PUBLIC_CLOUD, name: 'AzureUSGovernment' };
const key = (byte) => Buffer.alloc(32, byte).toString('base64');

function bicep(command, file, more = {}) {
  const bin = process.env.PATH.split(delimiter).find((path) => existsSync(join(path, 'bicep')));
  assert.ok(bin, 'bicep is not on PATH');
  // The conda package's launcher expects an activated environment.
  const prefix = dirname(bin);
  const conda = existsSync(join(prefix, 'libexec/bicep')) && { CONDA_PREFIX: prefix, DOTNET_ROOT: join(prefix, 'lib/dotnet') };
  const env = { ...process.env, ...conda, DOTNET_ROLL_FORWARD: 'Major', DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1', ...more };
  const result = spawnSync('bicep', [command, '--no-restore', '--stdout', join(INFRA, file)], { env, encoding: 'utf8' });
  assert.equal(result.stderr, '', 'a warning is a failure');
  assert.equal(result.status, 0);
  return JSON.parse(result.stdout);
}

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));

/** An ARM expression as a function of the ARM functions in scope. Its grammar is JavaScript's, but for quoting. */
function compile(expression) {
  const source = expression.replace(/'((?:[^']|'')*)'|(\w+)\(/g, (_, text, name) =>
    name ? `arm.${name}(` : JSON.stringify(text.replaceAll("''", "'")),
  );
  return new Function('arm', `return ${source.replace(/arm\.lambda\(("\w+"), /g, 'arm.lambda($1, (arm) => ')}`);
}

/** Works out a part of the template. It knows only the ARM functions that we use, and throws on any other. */
function evaluator(template, given, cloud = PUBLIC_CLOUD) {
  const evaluate = (value) => {
    if (typeof value === 'string') return /^\[.*\]$/s.test(value) ? compile(value.slice(1, -1))(arm) : value;
    if (Array.isArray(value)) return value.map(evaluate);
    return value && typeof value === 'object' ? mapValues(value, evaluate) : value;
  };
  const string = (value) =>
    typeof value === 'boolean' ? (value ? 'True' : 'False') : typeof value === 'string' ? value : JSON.stringify(value);
  const arm = {
    parameters: (name) => given[name] ?? evaluate(template.parameters[name].defaultValue) ?? assert.fail(`${name} is required`),
    variables: (name) => evaluate(template.variables[name]),
    lambda(name, body) {
      return (value) => body({ ...this, bound: { ...this.bound, [name]: value } });
    },
    lambdaVariables(name) {
      return this.bound[name];
    },
    coalesce: (...values) => values.find((value) => value != null),
    concat: (...arrays) => arrays.flat(),
    createArray: (...items) => items,
    createObject: (...flat) => Object.fromEntries(flat.flatMap((name, at) => (at % 2 ? [] : [[name, flat[at + 1]]]))),
    empty: (value) => Object.keys(value).length === 0,
    equals: (left, right) => left === right,
    filter: (items, keep) => items.filter(keep),
    format: (text, ...values) => text.replace(/\{\{|\}\}|\{(\d+)\}/g, (brace, at) => (at ? string(values[at]) : brace[0])),
    if: (condition, then, otherwise) => (condition ? then : otherwise),
    items: (object) => Object.entries(object).map(([key, value]) => ({ key, value })),
    json: JSON.parse,
    map: (items, change) => items.map(change),
    newGuid: randomUUID,
    not: (value) => !value,
    or: (left, right) => left || right,
    string,
    tryGet: (object, name) => object[name],
    union: (...objects) => Object.assign({}, ...objects),
    uniqueString: (text) => createHash('sha256').update(text).digest('hex').slice(0, 13),
    // Stand-ins for what only Azure knows.
    environment: () => cloud,
    reference: (name) =>
      ({
        identity: { clientId: IDENTITY },
        appEnvironment: { defaultDomain: DOMAIN },
        storage: { outputs: { accountName: { value: 'squadstorage' } } },
      })[name],
    resourceId: (...parts) => parts.join('/'),
    tenant: () => ({ tenantId: TENANT }),
  };
  return evaluate;
}

/** The properties of the app and, if deployed, the job. */
function deploy(template, given, cloud) {
  const evaluate = evaluator(template, given, cloud);
  const { app, worker } = template.resources;
  return [app, worker].filter(({ condition = true }) => evaluate(condition)).map(({ properties }) => evaluate(properties));
}

/** What the process in an app or a job sees. */
function environmentOf({ configuration, template }) {
  const secret = (wanted) => configuration.secrets.find(({ name }) => name === wanted).value;
  const pairs = template.containers[0].env.map(({ name, value, secretRef }) => [name, value ?? secret(secretRef)]);
  for (const [name, value] of pairs) assert.ok(typeof value === 'string' && value, `${name} must be text`);
  assert.equal(new Set(pairs.map(([name]) => name)).size, pairs.length, 'a variable is set twice');
  return Object.fromEntries(pairs);
}

/** `route` reads every setting and touches no network. */
const readSettings = (t, env) => spawnSync(BINARY, ['route', 'x'], { env, cwd: folder(t), encoding: 'utf8' });

const template = bicep('build', 'main.bicep');
const example = bicep('build-params', 'example.bicepparam', {
  SQUAD_MCP_RUN_ENCRYPTION_KEY_B64: key(1),
  SQUAD_MCP_RUN_ENCRYPTION_OLD_KEYS_B64: '',
});

const EXAMPLE = mapValues(JSON.parse(example.parametersJson).parameters, ({ value }) => value);
const MINIMAL = {
  containerImage: 'squad-mcp:test',
  squad: { audience: 'api://squad', modelEndpoint: 'https://model.example/openai/v1', modelDeployment: 'large' },
  priceInputPerMTok: '2.50',
  priceOutputPerMTok: '10',
  runEncryptionKeyBase64: key(1),
};
const EVERYTHING = {
  ...MINIMAL,
  squad: {
    ...MINIMAL.squad,
    allowedTenants: `${TENANT},33333333-3333-3333-3333-333333333333`,
    allowedIssuers: 'https://login.example/{tenantid}/v2.0',
    jwksUri: 'https://login.example/keys',
    allowedOrigins: 'https://one.example,https://two.example',
    allowedModelEndpoints: MINIMAL.squad.modelEndpoint,
    modelDeploymentFast: 'small',
    modelApiVersion: '2024-10-21',
    tenantConcurrency: 8,
    tenantCostCeilingUsd: 0,
    runCostCeilingUsd: 5,
  },
  containerRegistryServer: 'registry.example',
  modelApiKey: 'model-secret',
  runEncryptionOldKeysBase64: `${key(2)},${key(3)}`,
  runTableName: 'runs2',
  runRetentionDays: 90,
  enableRemotePipeline: true,
  requireSecondApprover: true,
  approvalWebhookUrl: 'https://hook.example/secret',
  approvalWebhookSecret: 'a-secret-of-enough-bytes',
  internalApiToken: 'service-secret',
  enableWorker: true,
  enableBusinessTools: true,
  enableRenderPptx: true,
  renderBlobContainer: 'decks',
  renderSasTtlMinutes: 1440,
  renderBrandTemplatePath: '/app/brand.pptx',
  publicUrl: 'https://squad.example',
  consoleClientId: 'console',
  extraSettings: { SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS: '8192' },
};

for (const [name, parameters] of Object.entries({ minimal: MINIMAL, example: EXAMPLE, everything: EVERYTHING })) {
  test(`the server accepts the settings of the ${name} deployment`, (t) => {
    const workloads = deploy(template, parameters);
    assert.equal(workloads.length, parameters.enableWorker ? 2 : 1);
    for (const env of workloads.map(environmentOf)) {
      const { status, stderr } = readSettings(t, env);
      assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
      // Only `serve` insists on these.
      assert.equal(env.SQUAD_MCP_AUDIENCE, parameters.squad.audience);
      assert.equal(env.SQUAD_MCP_JWKS_URI, parameters.squad.jwksUri ?? 'https://login.example/common/discovery/v2.0/keys');
      assert.equal(env.SQUAD_MCP_ALLOWED_TENANTS, parameters.squad.allowedTenants ?? TENANT);
      assert.equal(env.SQUAD_MCP_PUBLIC_URL, parameters.publicUrl ?? `https://squadmcp-app.${DOMAIN}`);
      assert.equal(env.AZURE_CLIENT_ID, IDENTITY);
      assert.equal(env.SQUAD_MCP_RUN_STATE_BACKEND, 'table');
      assert.equal(env.SQUAD_MCP_RUN_ENCRYPTION_KEY_B64, key(1));
      assert.equal(env.SQUAD_MCP_PRICE_INPUT_PER_MTOK, parameters.priceInputPerMTok);
      assert.equal(env.SQUAD_MCP_TENANT_COST_CEILING_USD, parameters.squad.tenantCostCeilingUsd?.toString());
    }
  });
}

test('the everything deployment leaves out no setting that the template names', () => {
  const env = environmentOf(deploy(template, EVERYTHING, OTHER_CLOUD)[0]);
  const named = JSON.stringify(template).match(/SQUAD_MCP_\w+/g);
  assert.deepEqual(named.filter((name) => !(name in env)), []);
});

test('a misspelt or invalid setting would be noticed', (t) => {
  const read = (extraSettings) => readSettings(t, environmentOf(deploy(template, { ...MINIMAL, extraSettings })[0]));
  assert.match(read({ SQUAD_MCP_AUDIENSE: 'x' }).stderr, /SQUAD_MCP_AUDIENSE/);
  assert.notEqual(read({ SQUAD_MCP_RUN_TABLE_NAME: 'no-dashes' }).status, 0);
});

test('the worker shares the settings of the app, and runs once', () => {
  const [app, worker] = deploy(template, EVERYTHING);
  assert.deepEqual(environmentOf(worker), environmentOf(app));
  assert.deepEqual(worker.template.containers[0].args, ['worker', '--once']);
});

test('the app is probed on its port, never for the store, and scales to zero', () => {
  const [app] = deploy(template, MINIMAL);
  const port = Number(environmentOf(app).PORT);
  assert.equal(app.configuration.ingress.targetPort, port);
  assert.deepEqual(Object.fromEntries(app.template.containers[0].probes.map(({ type, httpGet }) => [type, httpGet])), {
    Startup: { path: '/healthz', port },
    Liveness: { path: '/healthz', port },
    Readiness: { path: '/healthz', port },
  });
  assert.equal(app.template.scale.minReplicas, 0);
});

test('secrets stay out of the revision, and changing one makes a new revision', () => {
  const revision = (parameters) => JSON.stringify(deploy(template, parameters).map((workload) => workload.template));
  const { unusedSecretValue, ...parameters } = template.parameters;
  assert.equal(unusedSecretValue.type, 'securestring');
  const secure = Object.keys(parameters).filter((name) => parameters[name].type === 'securestring');
  assert.equal(secure.length, 6);
  for (const name of secure) {
    assert.ok(!revision(EVERYTHING).includes(EVERYTHING[name]), name);
    assert.notEqual(revision({ ...EVERYTHING, [name]: key(9) }), revision(EVERYTHING), name);
  }
});

test('a secret that is dropped stays declared, with a value that nobody can guess and no new revision reads', () => {
  const bare = () => deploy(template, { ...MINIMAL, enableWorker: true });
  const [before, after, again] = [deploy(template, EVERYTHING), bare(), bare()];
  const names = ({ configuration }) => configuration.secrets.map(({ name }) => name);
  const token = ({ configuration }) => configuration.secrets.find(({ name }) => name === 'internal-api-token').value;
  assert.deepEqual(after.map(names), before.map(names));
  for (const [at, workload] of after.entries()) {
    assert.ok(workload.configuration.secrets.every(({ value }) => value));
    assert.deepEqual(workload.template.containers[0].env.flatMap(({ secretRef }) => secretRef ?? []), ['run-encryption-key']);
    assert.notEqual(token(workload), token(again[at]));
    assert.deepEqual(workload.template, again[at].template);
  }
});

test('a budget is made only when it is asked for', () => {
  const hasBudget = (parameters) => evaluator(template, parameters)(template.resources.budget.condition ?? true);
  const [date, mail] = [{ budgetStartDate: '2026-01-01' }, { budgetAlertEmails: ['a@mail.example'] }];
  assert.deepEqual([MINIMAL, EXAMPLE].map(hasBudget), [false, false]);
  assert.deepEqual([{ ...date, ...mail }, date, mail].map(hasBudget), [true, true, true]);
  // Azure checks a default against the limits too.
  assert.equal(template.parameters.budgetAlertEmails.minLength, undefined);
});

test('outside the public cloud, the issuer and the storage hosts are those of that cloud', (t) => {
  const hosts = (env) => [env.SQUAD_MCP_ALLOWED_ISSUERS, env.SQUAD_MCP_STORAGE_TABLE_ENDPOINT, env.SQUAD_MCP_STORAGE_BLOB_ENDPOINT];
  const env = environmentOf(deploy(template, MINIMAL, OTHER_CLOUD)[0]);
  assert.deepEqual(hosts(env), [
    'https://login.example/{tenantid}/v2.0',
    'https://squadstorage.table.core.example',
    'https://squadstorage.blob.core.example',
  ]);
  const { status, stderr } = readSettings(t, env);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  assert.deepEqual(hosts(environmentOf(deploy(template, MINIMAL)[0])), [undefined, undefined, undefined]);
});

const RUNBOOK = readFileSync(join(INFRA, '../RUNBOOK.md'), 'utf8');
const GRAPH = '00000003-0000-0000-c000-000000000000';

function blocksOf(heading) {
  const section = RUNBOOK.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? assert.fail(`no section ${heading}`);
  return [...section.matchAll(/^```sh\n(.*?)^```/gms)].map(([, code]) => code);
}

// An app's id is its display name. With LAG, a call that needs something new in Entra fails the first time.
const STAND_INS = String.raw`
  set -euo pipefail
  az() {
    local call="$*" seen; seen=seen-$(cksum <<<"$*" | tr -d ' ')
    case $LAG$call in 1'ad sp create'* | 1'ad app permission'* | 1'ad app show'*'--query id '* | 1*appRoleAssignedTo*)
      [ -e $seen ] || { touch $seen; return 1; } ;;
    esac
    { printf '%s\0' "$@"; printf '\1'; } >>calls
    case $call in 'ad app create'*) echo $5 ;; *'join('*) echo every scope ;; *) echo id ;; esac
  }
  uuidgen() { echo x >>uuids; echo uuid-$(wc -l <uuids | tr -d ' '); }
  sleep() { :; }; pac() { :; }; squad-mcp() { :; }; mktemp() { echo out; }
  TENANT=tenant FQDN=squad.example
`;

/** The arguments of each `az` call that succeeds when the Entra steps are pasted into one shell. */
function entraCalls(t, { lag = false } = {}) {
  const steps = ['The shell', '2. App registration', '6. Console sign-in', '7. Connector', 'Other MCP clients'];
  const [cwd, env] = [folder(t), { PATH: process.env.PATH, LAG: lag ? '1' : '0' }];
  const { status, stderr } = spawnSync('bash', ['--norc', '-c', [STAND_INS, ...steps.flatMap(blocksOf)].join('\n')], { cwd, env, encoding: 'utf8' });
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return readFileSync(join(cwd, 'calls'), 'utf8').split('\0\x01').slice(0, -1).map((call) => call.split('\0'));
}
const after = (call, flag) => call[call.indexOf(flag) + 1];
const bodies = (calls) => calls.filter(([command]) => command === 'rest').map((call) => JSON.parse(after(call, '-b')));

test('the runbook registers a role that users can be assigned without gaining anything', (t) => {
  const [{ appRoles, api }, assignment] = bodies(entraCalls(t));
  assert.deepEqual(appRoles.map(({ value }) => value), ['Member', 'Squad.Operate']);
  for (const role of appRoles) assert.deepEqual([role.allowedMemberTypes, role.isEnabled], [['User'], true]);
  // The server counts a role as the scope of the same name.
  assert.ok(api.oauth2PermissionScopes.every(({ value }) => value.startsWith('Squad.')));
  assert.equal(new Set([...appRoles, ...api.oauth2PermissionScopes].map(({ id }) => id)).size, 7);
  assert.equal(assignment.appRoleId, appRoles[1].id);
});

test('the runbook registers the URL that MCP clients name, and keeps the audience', (t) => {
  const calls = entraCalls(t);
  const [{ api, identifierUris }] = bodies(calls);
  // A v1 token could carry that URL as its audience, which the server refuses.
  assert.equal(api.requestedAccessTokenVersion, 2);
  assert.deepEqual(calls.find((call) => call.includes('--identifier-uris')).slice(-2), [...identifierUris, 'https://squad.example/mcp']);
});

test('the runbook gives each client consent for what it asks for', (t) => {
  const calls = entraCalls(t);
  const all = 'every scope';
  const access = JSON.parse(after(calls.find((call) => call.includes('--required-resource-accesses')), '--required-resource-accesses'));
  assert.deepEqual(access.map(({ resourceAppId, resourceAccess }) => [resourceAppId, resourceAccess.length]), [['squad-mcp', 1], [GRAPH, 1]]);
  const grants = calls.filter((call) => call.includes('grant')).map((call) => ['--id', '--api', '--scope'].map((flag) => after(call, flag)));
  assert.deepEqual(grants, [
    ['squad-mcp', 'squad-mcp', 'Squad.Run Squad.Review'],
    ['squad-mcp', GRAPH, 'openid profile'],
    ['squad-mcp-connector', 'squad-mcp', all],
    ['squad-mcp-connector', GRAPH, 'User.Read openid profile offline_access'],
    ['squad-mcp-client', 'squad-mcp', all],
    ['squad-mcp-client', GRAPH, 'openid profile offline_access'],
  ]);
});

test('the Entra steps end the same when Entra lags', (t) => {
  assert.deepEqual(entraCalls(t, { lag: true }), entraCalls(t));
});

test('a step that must wait, or must not be repeated, has a block of its own', () => {
  const together = (heading, first, second) => blocksOf(heading).some((code) => first.test(code) && second.test(code));
  assert.ok(!together('4. Deployment', /openssl rand|^cp /m, /^deploy\b/m));
  assert.ok(!together('Backup', /role assignment create/, /store export/));
});

test('the image can be built without the registry, for the processor that Azure runs', () => {
  const [inRegistry, local] = blocksOf('3. Image');
  const image = inRegistry.match(/az acr build .* -t (\S+)/)[1];
  assert.ok(local.includes(`docker build --platform linux/amd64 -f host/Containerfile -t $SERVER/${image} .`));
  assert.ok(local.includes(`docker push $SERVER/${image}`));
  assert.ok(EXAMPLE.containerImage.endsWith(`/${image}`));
});
