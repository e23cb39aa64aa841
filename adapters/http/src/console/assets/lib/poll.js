// @ts-check

const RETRY_MS = 5000;

/**
 * Runs `task` now, and again after the wait that it returns, until it returns none or `signal` aborts.
 * Turns never overlap, so an old answer cannot overwrite a new one. A hidden tab rests.
 * @param {AbortSignal} signal
 * @param {() => Promise<number | undefined>} task
 * @returns {() => void} Asks for a turn at once.
 */
export function poll(signal, task) {
  let timer = 0;
  let isBusy = false;
  let isWanted = false;

  async function turn() {
    clearTimeout(timer);
    isWanted = isBusy;
    if (isBusy || signal.aborted) return;
    isBusy = true;
    const wait = await task().catch(() => RETRY_MS);
    isBusy = false;
    if (isWanted) turn();
    else if (wait !== undefined) timer = setTimeout(turnIfVisible, wait);
  }
  const turnIfVisible = () => document.hidden || turn();

  document.addEventListener('visibilitychange', turnIfVisible, { signal });
  addEventListener('online', turnIfVisible, { signal });
  turn();
  return turn;
}
