// The frame: which view is open, the figures at the top, undo, and the keys.
import { byId, number, percent } from "./dom.js";
import * as labels from "./labels.js";
import * as list from "./list.js";
import * as one from "./one.js";
import { alone, ask, deliverUnsent, known } from "./server.js";

const VIEWS = { one, list, labels };
const POLL_MILLISECONDS = 700;
let view = null, shownVersion;

async function route() {
  const [name, key] = location.hash.slice(1).split("/");
  view = Object.hasOwn(VIEWS, name) ? name : "one";
  for (const each of Object.keys(VIEWS)) byId(each).hidden = each !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  document.activeElement.blur();
  await VIEWS[view].open(key);
}

function accuracyText({ accuracy, screening }) {
  if (!accuracy) return screening ? "" : "Accuracy: not known yet";
  const [low, high] = accuracy.interval.map((each) => each.toFixed(2));
  return `Precision ${percent(accuracy.precision)}, recall ${percent(accuracy.recall)}, ` +
    `F1 ${accuracy.f1.toFixed(2)} (${low} to ${high}) on ${number(accuracy.tested)}`;
}

known.onState = (state) => {
  const screening = state.figures?.screening;
  const notices = [
    state.fault ? `No suggestions can be made. ${state.fault}` : !state.ready && "Reading the patents.",
    screening?.sentence,
    state.embedded < state.patents && `Suggestions are ready for ${number(state.embedded)} of ${number(state.patents)} patents.`,
    state.demo && "This is the demo: your decisions here are practice, and no run learns from them.",
  ].filter(Boolean);
  byId("project").textContent = state.project.name;
  Object.assign(byId("notice"), { textContent: notices.join(" "), hidden: !notices.length, className: screening?.may_stop ? "good" : "" });
  if (!state.ready) return;
  byId("progress").textContent = `${number(state.judged)} of ${number(state.families)} decided`;
  byId("accuracy").textContent = accuracyText(state.figures);
  byId("last").textContent = state.undo?.text ?? "Each decision is saved as you make it.";
  byId("undo").hidden = !state.undo;
};

function undo() {
  byId("undo").blur();
  if (!known.state.undo) return;
  alone(async () => {
    const answer = await ask("undo", { id: known.state.undo.id });
    if (view === "one") one.show(answer.offer);
    else await VIEWS[view].open();
  });
}

function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select") || event.target.closest("dialog");
  if (!view || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key === "enter" && event.target.matches("a, button")) return;
  const action = key === "u" ? undo : view === "one" && one.actionFor(key);
  if (!action) return;
  event.preventDefault();
  action();
}

async function poll() {
  try {
    const { state } = await ask("state");
    if (state.ready && !view) {
      await deliverUnsent();
      await route();
    } else if (view && state.version !== shownVersion) await VIEWS[view].refresh();
    shownVersion = state.version;
  } catch (error) {
    console.warn(error);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

byId("undo").onclick = undo;
addEventListener("keydown", onKey);
addEventListener("hashchange", () => view && route().catch(console.warn));
poll();
