// An identity provider and a model, on loopback.
import { json } from 'node:stream/consumers';
import { SignJWT, exportJWK, generateKeyPair } from 'jose';

/** A request that seats a council. */
export const PAYMENTS = 'Should we ship the payment migration on Friday?';
export const MODEL_DELAY_MS = 500;

const AUDIENCE = 'api://squad';
const SCOPES = 'Squad.Research Squad.Plan Squad.Review Squad.Architect Squad.Run';
const PROSE = 'The migration can be rehearsed on a copy, and rolled back within the hour. '.repeat(32);
const SHAPED = {
  ballot: JSON.stringify({ verdict: 'Approve', risk: 'Low', blockingIssues: [], conditions: [], followUps: [], rationale: 'As planned.' }),
  backlog: JSON.stringify({ summary: 'Move the payments.', epics: [{ title: 'Migration', stories: [{ title: 'Rehearse' }] }] }),
};

/** Its RS256 tokens may both request and approve. */
export async function identityProvider(bench) {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const header = { alg: 'RS256', kid: 'bench' };
  const keys = JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), ...header, use: 'sig' }] });
  const issuer = await bench.listen((_, response) => response.setHeader('content-type', 'application/json').end(keys));
  return {
    token: (claims) =>
      new SignJWT({ iss: issuer, aud: AUDIENCE, tid: 'home', oid: 'requester', scp: SCOPES, roles: ['Squad.Operate'], ...claims })
        .setProtectedHeader(header)
        .setIssuedAt()
        .setExpirationTime('1h')
        .sign(privateKey),
    settings: {
      SQUAD_MCP_AUDIENCE: AUDIENCE,
      SQUAD_MCP_JWKS_URI: `${issuer}/jwks`,
      SQUAD_MCP_ALLOWED_ISSUERS: issuer,
      SQUAD_MCP_REMOTE_PIPELINE_ENABLED: 'true',
    },
  };
}

/** It answers agreeably, once `wait` is done. With `prose` set, that is its answer to everything; else `say` may give one. */
export async function scriptedModel(bench, wait = () => {}, say = () => {}) {
  const model = { calls: 0 };
  const answer = async (request, response) => {
    const body = await json(request);
    model.calls++;
    await wait();
    const content = model.prose ?? (await say(body)) ?? SHAPED[body.response_format?.json_schema.name] ?? PROSE;
    response.setHeader('content-type', 'application/json');
    // A count of a window's size, for a longer prompt, would be taken for a server that dropped the rest.
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: 'stop' }], usage: { prompt_tokens: 1000, completion_tokens: 600 } }));
  };
  const url = await bench.listen((request, response) => answer(request, response).catch(() => response.destroy()));
  model.settings = { SQUAD_MCP_MODEL_ENDPOINT: `${url}/v1`, SQUAD_MCP_MODEL_DEPLOYMENT: 'scripted', SQUAD_MCP_TRIAGE: 'false' };
  return model;
}
