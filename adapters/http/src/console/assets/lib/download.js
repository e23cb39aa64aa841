// @ts-check
import { h } from './dom.js';

const LIFETIME_MS = 60_000;

/** It has no type that a browser would show as a page of this origin. @param {string} name @param {Blob | string} content */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LIFETIME_MS);
}
