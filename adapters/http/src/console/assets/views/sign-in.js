// @ts-check
// Signing in, and why the last sign-in was refused.
import { beginSignIn } from '../auth/oauth.js';
import { session, tokenIn } from '../auth/session.js';
import { ApiError } from '../lib/api.js';
import { button, h, patch } from '../lib/dom.js';
import { notice } from '../parts/basics.js';
import { messageView } from './message.js';

/** @import { Config, OAuthConfig } from '../lib/types.js' */

/** @param {Error | undefined} refusal @param {() => void} onSignedIn */
function trial(refusal, onSignedIn) {
  const field = h('input', { type: 'password', required: true, autocomplete: 'off', pattern: '\\s*[!-~]+\\s*' });
  const form = h(
    'form',
    {},
    h('label', {}, 'Or paste the link or the operator token', field),
    h('button', { class: 'primary' }, 'Sign in'),
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    session.token = (tokenIn(field.value) ?? field.value).trim();
    onSignedIn();
  });
  const why =
    refusal instanceof ApiError && refusal.status === 403
      ? notice(
          'warn',
          "That is the client's token.",
          'The console needs the operator token, which holds Squad.Operate.',
        )
      : notice('warn', 'That token does not work.', 'The server makes new tokens each time it starts.');
  return messageView(
    'Sign in',
    'This is a local trial. Open the console link that “squad-mcp serve” printed in your terminal.',
    refusal && why,
    form,
  );
}

/** @param {OAuthConfig} config @param {Error | undefined} refusal */
function oauth(config, refusal) {
  const { status, code } = refusal instanceof ApiError ? refusal : { status: 0, code: '' };
  const problem = h('div', { role: 'alert' });
  /** @param {Error} error */
  const report = (error) => patch(problem, notice('bad', 'Not signed in.', error.message));
  const text = status === 403 ? 'Sign in with another account' : 'Sign in';
  const buttons = config.providers.map((provider) =>
    button(
      config.providers.length > 1 ? `${text} at ${provider.issuer.replace(/^https?:\/\/|\/$/g, '')}` : text,
      () => beginSignIn(provider, status === 403).catch(report),
      { class: 'primary' },
    ),
  );

  if (code === 'missing_operator_scope') {
    const advice =
      'Your account lacks the app role Squad.Operate. Ask an administrator to assign it to you, then sign in again.';
    return messageView('You need the operator role', advice, problem, buttons);
  }
  if (refusal && code !== 'invalid_token') report(refusal);
  if (refusal && code === 'invalid_token') {
    const advice = 'Your sign-in has expired or is no longer accepted. You will come back to this page.';
    return messageView('Sign in again', advice, h('p', { class: 'note' }, refusal.message), problem, buttons);
  }
  return messageView(
    'Sign in',
    "Approve runs, watch the squad work and follow its spend. Use your organization's account.",
    problem,
    buttons,
  );
}

/** @param {Config} config @param {Error | undefined} refusal @param {() => void} onSignedIn */
export const signInView = (config, refusal, onSignedIn) =>
  config.signIn === 'trial' ? trial(refusal, onSignedIn) : oauth(config, refusal);
