// @ts-check
// Signing in, and why the last sign-in was refused.
import { ApiError } from '../api/client.js';
import { beginSignIn } from '../auth/oauth.js';
import { session, tokenIn } from '../auth/session.js';
import { button, h, patch } from '../lib/dom.js';
import { failure, notice } from '../parts/basics.js';
import { field, onSubmit } from '../parts/forms.js';
import { messageView } from './message.js';

/**
 * @import { Config, OAuthConfig, Provider } from '../lib/types.js'
 * @typedef {Error | 'switch' | undefined} Cause
 */

/** @param {Cause} cause @param {() => void} onSignedIn */
function trial(cause, onSignedIn) {
  const token = h('input', { type: 'password', required: true, autocomplete: 'off', pattern: '\\s*[!-~]+\\s*' });
  const form = h(
    'form',
    {},
    field('Or paste the link or the operator token', token),
    h('button', { class: 'primary' }, 'Sign in'),
  );
  onSubmit(form, () => {
    session.token = (tokenIn(token.value) ?? token.value).trim();
    onSignedIn();
  });
  return messageView(
    'Sign in',
    'This is a local trial. Open the console link that `squad-mcp serve` printed in your terminal.',
    cause instanceof Error &&
      notice('warn', 'That token does not work.', 'The server makes new tokens each time it starts.'),
    form,
  );
}

/**
 * A button for each provider, under a line that tells how the way there goes.
 * @param {Provider[]} providers @param {string} text @param {Parameters<typeof beginSignIn>[1]} wishes @param {Error} [error]
 */
function ways(providers, text, wishes, error) {
  const progress = h('div', { role: 'status' }, error && failure(error, 'Not signed in.'));
  /** @param {Provider} provider */
  function leave(provider) {
    patch(progress, h('p', { class: 'working' }, 'Waiting for the identity provider…'));
    beginSignIn(provider, wishes).then(
      () => patch(progress),
      (error) => patch(progress, failure(error, 'Not signed in.')),
    );
  }
  /** @param {Provider} provider */
  const name = ({ issuer }) => (providers.length > 1 ? `${text} at ${issuer.replace(/^https?:\/\/|\/$/g, '')}` : text);
  return [progress, providers.map((provider) => button(name(provider), () => leave(provider), { class: 'primary' }))];
}

/** @param {OAuthConfig} config @param {Cause} cause */
function oauth({ providers }, cause) {
  const error = cause instanceof Error ? cause : undefined;
  if (error instanceof ApiError && error.code === 'invalid_token') {
    const advice = 'Your sign-in has expired or is no longer accepted. You will come back to this page.';
    return messageView(
      'Sign in again',
      advice,
      h('p', { class: 'note' }, error.message),
      ways(providers, 'Sign in', {}),
    );
  }
  const chooseAccount = cause === 'switch' || (error instanceof ApiError && error.status === 403);
  return messageView(
    'Sign in',
    "Ask for reviews, read decisions and approve runs. Use your organization's account.",
    ways(providers, chooseAccount ? 'Sign in with another account' : 'Sign in', { chooseAccount }, error),
  );
}

/** @param {Config} config @param {Cause} cause @param {() => void} onSignedIn */
export const signInView = (config, cause, onSignedIn) =>
  config.signIn === 'trial' ? trial(cause, onSignedIn) : oauth(config, cause);

/** @param {HTMLElement} [status] */
export const signingInView = (status) =>
  messageView(
    'Signing you in',
    'This takes a moment.',
    status ?? h('p', { class: 'working', role: 'status' }, 'Waiting for the identity provider…'),
  );

/** For a page that needs more than the token holds. @param {Config} config @param {string} scope @param {string} purpose */
export function scopeView(config, scope, purpose) {
  const { issuer, scopes } = session.grant;
  const all = config.signIn === 'oauth' ? config.providers : [];
  const own = all.filter((provider) => provider.issuer === issuer);
  const advice = scopes.includes(scope)
    ? 'Your identity provider did not grant it. Ask an administrator to allow it for the console, and try again.'
    : 'Your identity provider can add it, and you will come back to this page.';
  return messageView(
    'One more permission',
    `To ${purpose}, your sign-in needs the scope \`${scope}\`. ${advice}`,
    ways(own.length > 0 ? own : all, 'Ask for it', { scope }),
  );
}
