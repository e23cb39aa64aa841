// @ts-check
import { session } from '../auth/session.js';

/** What keeps this server from holding runs and doing reviews, if anything does. */
export function obstacle() {
  if (!session.me.hasModel) {
    return {
      cause: 'no model is set',
      remedy:
        'Clients do the work on their own models, so this server holds no run and does no review. To have it do the work, start it with `--model`, or set `SQUAD_MCP_MODEL_ENDPOINT` and `SQUAD_MCP_MODEL_DEPLOYMENT`.',
    };
  }
  if (!session.me.reviews) {
    return {
      cause: 'the pipeline is off',
      remedy:
        'This server takes no gated run and no review. To offer them, set `SQUAD_MCP_REMOTE_PIPELINE_ENABLED=true`.',
    };
  }
  return undefined;
}
