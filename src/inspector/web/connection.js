// Calls to the server, and whether it still answers.

import { emit } from './events.js';

const PATIENCE_MS = 20_000;

export class Refusal extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let connected = true;

/** @param {boolean} answered */
function note(answered) {
  if (answered === connected) return;
  connected = answered;
  emit(answered ? 'found' : 'lost');
}

/**
 * @param {string} name
 * @param {object} body
 * @returns {Promise<any>}
 */
export async function call(name, body) {
  let response, text;
  try {
    response = await fetch(`api/${name}`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    text = await response.text();
  } catch {
    note(false);
    throw new Refusal(0, 'phalanx does not answer');
  }
  // A later run of the program refuses this page's address.
  note(response.status !== 403);
  if (response.status === 403) throw new Refusal(0, 'phalanx has been started again, with another address');
  if (response.ok) return JSON.parse(text);
  throw new Refusal(response.status, text.startsWith('{') ? JSON.parse(text).error : text || response.statusText);
}
