// @ts-check
// Sign-in by authorization code with PKCE (RFC 7636), as a public client.
import { replaceAddress, root } from '../lib/route.js';
import { session } from './session.js';

const ATTEMPT = 'sign-in';
const PATIENCE_MS = 10_000;
const redirectUri = `${location.origin}${root}console`;

/** @param {Uint8Array} bytes */
const base64url = (bytes) =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
const secret = () => base64url(crypto.getRandomValues(new Uint8Array(32)));
/** @param {string} issuer */
const bare = (issuer) => issuer.replace(/\/$/, '');

/** @param {string | URL} url */
const tooSlow = (url) =>
  new Error(
    `The identity provider at ${new URL(url).host} did not answer within ${PATIENCE_MS / 1000} seconds. Try again.`,
  );

/** @param {string} url @param {RequestInit} [init] */
async function ask(url, init) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(url, { ...init, signal }).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (signal.aborted) throw tooSlow(url);
  if (!response) {
    throw new Error(`The identity provider did not answer at ${url}. It must allow requests from ${location.origin}.`);
  }
  if (response.ok && body) return body;
  throw new Error(`The identity provider said: ${body?.error_description ?? body?.error ?? `HTTP ${response.status}`}`);
}

/** It fails if the browser is still here after a while. @param {URL} address @returns {Promise<void>} */
function leaveFor(address) {
  location.assign(address);
  return new Promise((left, fail) => {
    const timer = setTimeout(() => {
      stop();
      fail(tooSlow(address));
    }, PATIENCE_MS);
    addEventListener('pagehide', () => left(clearTimeout(timer)), { once: true });
  });
}

/**
 * Leaves for the identity provider. A scope that a page once needed is asked for again at each later sign-in.
 * @param {import('../lib/types.js').Provider} at @param {{ chooseAccount?: boolean, scope?: string }} wishes
 */
export async function beginSignIn(at, { chooseAccount, scope }) {
  const { issuer, clientId, parameters: own, scopePrefix, switchPrompt } = at;
  const earlier = session.grant.issuer === issuer && !chooseAccount ? session.grant.scopes : [];
  const scopes = [...new Set(scope ? [...earlier, scope] : earlier)];
  if (!isSecureContext) throw new Error('Signing in needs https. Open the console at its https address.');
  const provider = await ask(`${bare(issuer)}/.well-known/openid-configuration`);
  const [state, verifier] = [secret(), secret()];
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier));
  const address = new URL(provider.authorization_endpoint);
  const parameters = {
    ...own,
    scope: [own.scope, ...scopes.map((name) => scopePrefix + name)].join(' '),
    response_type: 'code',
    client_id: clientId,
    redirect_uri: redirectUri,
    state,
    code_challenge: base64url(new Uint8Array(digest)),
    code_challenge_method: 'S256',
    ...(chooseAccount && { prompt: switchPrompt }),
  };
  for (const [name, value] of Object.entries(parameters)) address.searchParams.set(name, value);
  const attempt = {
    state,
    verifier,
    clientId,
    tokenEndpoint: provider.token_endpoint,
    resource: own.resource,
    issuer,
    scopes,
    namesItself: provider.authorization_response_iss_parameter_supported === true,
    returnTo: location.hash,
  };
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  await leaveFor(address);
}

/** Whether the address holds the provider's answer. */
export const isReturning = () => ['code', 'error'].some((name) => new URLSearchParams(location.search).has(name));

/** Trades that answer for a token, and returns to the page that was asked for. */
export async function finishSignIn() {
  const answer = new URLSearchParams(location.search);
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? 'null');
  sessionStorage.removeItem(ATTEMPT);
  replaceAddress(attempt?.returnTo ?? '');

  if (!attempt || answer.get('state') !== attempt.state) {
    throw new Error('That sign-in was not started in this tab, so it was ignored.');
  }
  // RFC 9207. Otherwise one provider could pass the browser on to another, and be handed that one's code.
  if ((attempt.namesItself || answer.has('iss')) && bare(answer.get('iss') ?? '') !== bare(attempt.issuer)) {
    throw new Error(`That answer did not come from ${attempt.issuer}, so it was ignored.`);
  }
  const code = answer.get('code');
  if (!code) throw new Error(`The identity provider said: ${answer.get('error_description') ?? answer.get('error')}`);
  const body = new URLSearchParams({
    grant_type: 'authorization_code',
    code,
    client_id: attempt.clientId,
    redirect_uri: redirectUri,
    code_verifier: attempt.verifier,
    // RFC 8707: some providers give a token for their own use unless the resource is named again.
    ...(attempt.resource && { resource: attempt.resource }),
  });
  session.token = (await ask(attempt.tokenEndpoint, { method: 'POST', body })).access_token;
  if (!session.token) throw new Error('The identity provider sent no access token.');
  session.grant = { issuer: attempt.issuer, scopes: attempt.scopes };
}
