// Plain requests to the server. Typing goes through connection.js instead.

import { isWidget, megabytes, randomSecret } from "./dom.js";

export const UNREACHABLE = "The tokviz server is not answering. Your text is kept.";

function tabId() {
  try {
    // A lesson's frame shares the storage, and must not take over the real page's work.
    if (!isWidget()) return (sessionStorage["tokviz.tab"] ??= randomSecret());
  } catch {
    // Storage is switched off, so the id lasts as long as the page.
  }
  return randomSecret();
}

/** The server knows this tab's runs and uploads by it. @type {string} */
export const TAB = tabId();

/**
 * @param {string} url
 * @param {BodyInit} [body]
 * @param {AbortSignal} [signal]
 */
export async function request(url, body, signal) {
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(url, {
    method,
    body,
    signal,
    headers: { "X-Tokviz-Tab": TAB },
  }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  throw new Error(answer?.error ?? `The server answered ${response.status}.`);
}

/**
 * @param {string} subject
 * @param {number} limit
 */
export const overLimit = (subject, limit) => `${subject} is over the ${megabytes(limit)} limit.`;

/**
 * @param {string} url
 * @param {File} file
 * @param {number} limit
 * @param {Record<string, string>} [options]
 */
export async function upload(url, file, limit, options = {}) {
  if (file.size > limit) throw new Error(`${overLimit(file.name, limit)} Use a smaller one.`);
  const content = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read. Is it a folder, or has it changed?`);
  });
  const query = new URLSearchParams({ name: file.name, ...options });
  return (await request(`${url}?${query}`, content)).json();
}

/**
 * Call `action` with each file chosen through `input`, the same one twice included.
 * @param {HTMLInputElement} input
 * @param {(file: File) => void} action
 */
export function onFileChosen(input, action) {
  input.onchange = () => {
    const file = input.files?.[0];
    input.value = "";
    if (file) action(file);
  };
}
