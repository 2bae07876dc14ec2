// The number of the sentence in view, with the way back and on.

import { wholeNumber } from "../shared/controls.js";
import { number, ref } from "../shared/dom.js";

/** @import {Notices} from "../shared/notices.js" */

/**
 * Returns the function that shows an answer's place.
 * @param {HTMLElement} root
 * @param {Notices} notices
 * @param {(sentence: number) => void} onChoose Sentences are numbered from 1.
 */
export function sentencePager(root, notices, onChoose) {
  const field = ref(root, "sentence", HTMLInputElement);
  let [current, count] = [1, 1];
  const goTo = (/** @type {number} */ wanted) => {
    current = ((wanted - 1 + count) % count) + 1;
    field.value = String(current);
    onChoose(current);
  };
  field.onchange = () => {
    const typed = field.value.trim();
    const wanted = wholeNumber(typed) ?? 0;
    if (wanted >= 1 && wanted <= count) return goTo(wanted);
    const advice = `Type a whole number from 1 to ${number(count)}.`;
    notices.show("sentence", "error", `There is no sentence “${typed.slice(0, 20)}”. ${advice}`);
  };
  field.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    goTo(current + step);
  };
  ref(root, "previous").onclick = () => goTo(current - 1);
  ref(root, "next").onclick = () => goTo(current + 1);
  return (/** @type {{sentence?: number, sentences?: number}} */ { sentence, sentences }) => {
    if (sentence === undefined || !sentences) return;
    [current, count] = [sentence, sentences];
    field.value = String(current);
  };
}
