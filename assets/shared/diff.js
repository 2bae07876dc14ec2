// Comparing a slice is one native call, where a loop over 100,000 characters would take a while.
const STEPS = [4096, 64, 1];

/**
 * How many UTF-16 units two texts share at their start and at their end, without overlap.
 * @param {string} a
 * @param {string} b
 * @param {number} maxTail
 * @returns {[number, number]}
 */
export function commonEnds(a, b, maxTail = Infinity) {
  const shorter = Math.min(a.length, b.length);
  /** @type {(text: string, skipped: number, size: number) => string} */
  const fromEnd = (text, skipped, size) => text.slice(-skipped - size, text.length - skipped);
  let [head, tail] = [0, 0];
  for (const step of STEPS) {
    const room = Math.min(shorter, maxTail) - step;
    while (tail <= room && fromEnd(a, tail, step) === fromEnd(b, tail, step)) tail += step;
  }
  for (const step of STEPS) {
    const room = shorter - tail - step;
    while (head <= room && a.slice(head, head + step) === b.slice(head, head + step)) head += step;
  }
  return [head, tail];
}
