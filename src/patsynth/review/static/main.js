// The frame: which view is open, the notices, undo, and the keys.
import { byId, fill, make, number, warn } from "./dom.js";
import * as labels from "./labels.js";
import * as list from "./list.js";
import * as one from "./one.js";
import * as progress from "./progress.js";
import { alone, ask, deliverUnsent, known, report } from "./server.js";

const VIEWS = { one, list, labels };
const POLL_MILLISECONDS = 700, DOUBLE_MILLISECONDS = 300;
let view = null, shownVersion, shownNotices, undoneAt = -Infinity;

const place = () => location.hash.slice(1).split(/[/?](.*)/);

async function route() {
  const [name, rest] = place();
  view = Object.hasOwn(VIEWS, name) ? name : "one";
  for (const each of Object.keys(VIEWS)) byId(each).hidden = each !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash.startsWith(`#${view}`) ? "page" : null;
  document.activeElement.blur();
  await VIEWS[view].open(rest);
}

function drawNotices(state) {
  const screening = state.figures?.screening;
  const notices = [
    state.fault ? `No suggestions can be made. ${state.fault}` : !state.ready && "Reading the patents.",
    screening?.sentence,
    state.embedded < state.patents && `Suggestions are ready for ${number(state.embedded)} of ${number(state.patents)} patents.`,
    state.demo && "This is the demo: your decisions here are practice, and no run learns from them.",
  ].filter(Boolean).join(" ");
  const canUnskip = screening?.skipped && state.skipped;
  if (shownNotices === (shownNotices = notices + canUnskip)) return;
  Object.assign(byId("notice"), { hidden: !notices, className: screening?.may_stop ? "good" : "" });
  fill(byId("notice"), notices, screening?.may_stop && one.nextStep(),
    canUnskip && make("button", { className: "link", onclick: one.unskip }, "Offer the skipped ones"));
}

known.onState = (state) => {
  byId("project").textContent = state.project.name;
  byId("reader").textContent = state.by && `Deciding as ${state.by}`;
  drawNotices(state);
  if (!state.ready) return;
  progress.draw(state);
  byId("last").textContent = state.said || "Each decision is saved as you make it.";
  Object.assign(byId("undo"), { disabled: !state.undo, title: state.undo?.text ?? "" });
};

known.onLabels = one.followLabels;

function undo(event) {
  byId("undo").blur();
  if (!known.state.undo || event.timeStamp - undoneAt < DOUBLE_MILLISECONDS) return;
  undoneAt = event.timeStamp;
  alone(async () => {
    await ask("undo", { id: known.state.undo.id });
    warn("");
    await VIEWS[view].open(place()[1]);
  });
}

function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select") || document.querySelector("dialog[open]");
  if (!view || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if ((key === "enter" || key === " ") && event.target.matches("a, button")) return;
  const scroll = view === "one" && one.scrollFor(event);
  const action = scroll || (key === "u" ? undo : view === "one" && one.actionFor(key));
  if (!action) return;
  event.preventDefault();
  if (scroll || !event.repeat) action(event);
}

async function poll() {
  try {
    const { state } = await ask("state");
    if (state.ready && !view) {
      await deliverUnsent();
      await route();
    } else if (state.ready && state.version !== shownVersion) await VIEWS[view].refresh();
    shownVersion = state.version;
  } catch (error) {
    report(error);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

byId("undo").onclick = undo;
addEventListener("keydown", onKey);
addEventListener("hashchange", () => view && route().catch(report));
poll();
