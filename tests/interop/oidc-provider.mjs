// The npm package oidc-provider on loopback. As a program: `node oidc-provider.mjs ES256`.
import { createHash, generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

export const AUDIENCE = 'squad';
export const CLIENT_ID = 'squad-console';
// A resource indicator must be a URI, which the audience is not.
const RESOURCE = 'urn:squad';
const SCOPES = 'Squad.Run Squad.Plan Squad.Review';
const GROUPS = new Map([
  ['olga', ['board']],
  ['rita', ['staff']],
]);
const RSA = ['rsa', { modulusLength: 2048 }];
const KEYS = { RS256: RSA, PS256: RSA, ES256: ['ec', { namedCurve: 'P-256' }] };
const HOUR = 3600;
const FORM = `<!doctype html>
<html lang="en">
<title>Sign in</title>
<link rel="icon" href="data:,">
<form method="post"><label>Login <input name="login" required></label> <button>Continue</button></form>
</html>`;

const secret = () => randomBytes(32).toString('base64url');
const profile = (login) => ({ preferred_username: `${login}@example.com`, groups: GROUPS.get(login) ?? ['developers'] });

/** Consent to everything in advance. A token still holds only the scopes that were asked for. */
async function grantAll({ oidc }) {
  const grant = new oidc.provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.account.accountId });
  grant.addOIDCScope('openid profile');
  grant.addResourceScope(RESOURCE, SCOPES);
  await grant.save();
  return grant;
}

const configuration = (alg, key, redirectUri) => ({
  jwks: { keys: [{ ...key.export({ format: 'jwk' }), alg, use: 'sig' }] },
  clients: [{ client_id: CLIENT_ID, token_endpoint_auth_method: 'none', redirect_uris: [redirectUri], id_token_signed_response_alg: alg }],
  clientBasedCORS: (_, origin) => origin === new URL(redirectUri).origin,
  cookies: { keys: [secret()] },
  claims: { openid: ['sub'], profile: ['preferred_username', 'groups'] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...profile(sub) }) }),
  extraTokenClaims: (_, token) => profile(token.accountId),
  loadExistingGrant: grantAll,
  features: {
    devInteractions: { enabled: false },
    rpInitiatedLogout: { enabled: false },
    resourceIndicators: {
      defaultResource: () => RESOURCE,
      // Otherwise a request for `openid` gets an opaque token, good only for the userinfo endpoint.
      useGrantedResource: () => true,
      getResourceServerInfo: () => ({ audience: AUDIENCE, scope: SCOPES, accessTokenFormat: 'jwt', jwt: { sign: { alg } } }),
    },
  },
  // The defaults of these two print notices on stdout, and the default error page loads a font from the internet.
  ttl: { AccessToken: HOUR, Grant: HOUR, IdToken: HOUR, Interaction: HOUR, Session: HOUR },
  renderError: (context, error) => void (context.body = error),
});

/** The login page, which believes any name. */
const loginPage = (provider) => async (context, next) => {
  if (!context.path.startsWith('/interaction/')) return next();
  const login = context.method === 'POST' && new URLSearchParams(await text(context.req)).get('login');
  if (!login) return void (context.body = FORM);
  context.status = 303;
  context.redirect(await provider.interactionResult(context.req, context.res, { login: { accountId: login } }));
};

/** An access token for `login`, by the steps that a browser takes. */
async function signIn(issuer, redirectUri, login, scope) {
  const cookies = new Map();
  const follow = async (url, init) => {
    const response = await fetch(url, { ...init, redirect: 'manual', headers: { cookie: [...cookies.values()].join('; ') } });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
    const [body, location] = [await response.text(), response.headers.get('location')];
    if (!location) throw new Error(body);
    const next = new URL(location, issuer);
    if (next.searchParams.has('error')) throw new Error(next.search);
    return next;
  };
  const [client, verifier] = [{ client_id: CLIENT_ID, redirect_uri: redirectUri }, secret()];
  const challenge = { code_challenge: createHash('sha256').update(verifier).digest('base64url'), code_challenge_method: 'S256' };
  const form = await follow(`${issuer}/auth?${new URLSearchParams({ ...client, ...challenge, response_type: 'code', scope })}`);
  const resume = await follow(form, { method: 'POST', body: new URLSearchParams({ login }) });
  const code = (await follow(resume)).searchParams.get('code');
  const body = new URLSearchParams({ ...client, grant_type: 'authorization_code', code, code_verifier: verifier });
  const response = await fetch(`${issuer}/token`, { method: 'POST', body });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()).access_token;
}

/** Starts a provider with a new key on a free port. Nothing fetches the default `redirectUri`. */
export async function startProvider({ algorithm = 'RS256', redirectUri = 'http://127.0.0.1:9/console' } = {}) {
  if (!Object.hasOwn(KEYS, algorithm)) throw new Error(`the algorithm must be one of ${Object.keys(KEYS).join(', ')}`);
  const { privateKey } = generateKeyPairSync(...KEYS[algorithm]);
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, configuration(algorithm, privateKey, redirectUri));
  provider.use(loginPage(provider));
  server.on('request', provider.callback());
  return {
    issuer,
    token: (login, scope = SCOPES) => signIn(issuer, redirectUri, login, scope),
    stop: () => server.close().closeAllConnections(),
  };
}

if (process.argv[1] && realpathSync(process.argv[1]) === import.meta.filename) {
  const { issuer } = await startProvider({ algorithm: process.argv[2] });
  console.log(`listening on ${issuer}`);
}
