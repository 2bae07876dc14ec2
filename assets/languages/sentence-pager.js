// The number of the sentence in view, with the way back and on.

import { number, ref } from "../shared/dom.js";

/** @import {Notices} from "../shared/notices.js" */

const WHOLE_NUMBER = /^(\d+|[1-9]\d{0,2}([, ]\d{3})+)$/;

/**
 * Returns the function that shows an answer's place.
 * @param {HTMLElement} root
 * @param {Notices} notices
 * @param {(index: number) => void} onChoose
 */
export function sentencePager(root, notices, onChoose) {
  const field = ref(root, "sentence", HTMLInputElement);
  let [index, count] = [0, 1];
  const goTo = (/** @type {number} */ wanted) => {
    index = (wanted + count) % count;
    field.value = String(index + 1);
    onChoose(index);
  };
  field.onchange = () => {
    const typed = field.value.trim();
    const wanted = WHOLE_NUMBER.test(typed) ? Number(typed.replace(/\D/g, "")) : 0;
    if (wanted >= 1 && wanted <= count) return goTo(wanted - 1);
    const advice = `Type a whole number from 1 to ${number(count)}.`;
    notices.show("sentence", "error", `There is no sentence “${typed.slice(0, 20)}”. ${advice}`);
  };
  field.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    goTo(index + step);
  };
  ref(root, "previous").onclick = () => goTo(index - 1);
  ref(root, "next").onclick = () => goTo(index + 1);
  return (/** @type {{sentence?: number, sentences?: number}} */ { sentence, sentences }) => {
    if (sentence === undefined || !sentences) return;
    [index, count] = [sentence, sentences];
    field.value = String(index + 1);
  };
}
