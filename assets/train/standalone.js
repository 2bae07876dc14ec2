// The start of a downloaded animation: tokviz/features/train/page.py puts its script in the file.

import { ref } from "../shared/dom.js";
import { Stage } from "./stage.js";

const [script, trial, isQuiz] = JSON.parse(document.getElementById("script")?.textContent ?? "");
const stage = new Stage(ref(document.body, "stage"), new AbortController().signal);
stage.trialBox.value = trial;
stage.quizBox.checked = isQuiz;
stage.load(script);
