// Talking to the server. A decision stays in the browser's storage until the log has it.
import { byId } from "./dom.js";

const RETRY_MILLISECONDS = 1500;
const LOST = "The connection to patsynth is lost. If it was stopped, start `patsynth review` again and open its new address.";

export const known = { state: null, labels: new Map(), onState: () => {} };
let labelsVersion, isWaiting = false, isLost = false;

export class Refusal extends Error {}

export function warn(text) {
  byId("alert").textContent = text;
  byId("alert").hidden = !text;
}

export async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, options);
    answer = await response.json();
  } catch (error) {
    isLost = true;
    warn(LOST + (isWaiting ? " Your last decision is kept here, and is saved as soon as it is back." : ""));
    throw error;
  }
  if (isLost) warn("");
  isLost = false;
  if (!response.ok) {
    if (response.status !== 503) warn(answer.error);
    throw response.status < 500 ? new Refusal(answer.error) : new Error(answer.error);
  }
  if (answer.labels) {
    known.labels = new Map(answer.labels.map((each) => [each.id, each]));
    labelsVersion = answer.state.labels;
  }
  if (answer.state) {
    if (answer.state.ready && answer.state.labels !== labelsVersion) await ask("labels");
    else known.onState((known.state = answer.state));
  }
  return answer;
}

const prefix = () => `unsent:${known.state.project.id}:`;

/** Resolves once the decision is in the log. It is sent again for as long as that takes. */
async function deliver(decision) {
  isWaiting = true;
  try {
    for (;;) {
      try {
        const answer = await ask("decide", decision);
        localStorage.removeItem(prefix() + decision.id);
        warn("");
        return answer;
      } catch (error) {
        if (error instanceof Refusal) {
          localStorage.removeItem(prefix() + decision.id);
          throw error;
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  } finally {
    isWaiting = false;
  }
}

export function decide(labels, picked) {
  const decision = { id: `${Date.now()}-${crypto.randomUUID()}`, labels, picked };
  localStorage.setItem(prefix() + decision.id, JSON.stringify(decision));
  return deliver(decision);
}

export async function deliverUnsent() {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(prefix())).sort()) {
    await deliver(JSON.parse(localStorage.getItem(key))).catch(() => {});
  }
}

let isBusy = false;

/** Runs one action at a time, so that a key that is pressed twice decides no unseen patent. */
export async function alone(action) {
  if (isBusy) return;
  isBusy = true;
  document.body.dataset.busy = "yes";
  try {
    await action();
  } catch (error) {
    console.warn(error);
  } finally {
    isBusy = false;
    delete document.body.dataset.busy;
  }
}

export const nameOf = (id) => known.labels.get(id)?.name ?? id;

export function named(ids) {
  if (known.state.yes_no) return ids.length ? "Yes" : "No";
  return ids.map(nameOf).join("; ") || "No label";
}

export function objectionText({ label, is_missing }) {
  if (known.state.yes_no) return `The model would say ${is_missing ? "yes" : "no"}.`;
  return `The model ${is_missing ? "would add" : "doubts"} “${nameOf(label)}”.`;
}

/** Each label with its depth, below its parent. */
export function outline() {
  const children = Map.groupBy(known.labels.values(), (each) => each.parent);
  const below = (parent, depth) => (children.get(parent) ?? []).flatMap((each) => [[each, depth], ...below(each.id, depth + 1)]);
  return below(null, 0);
}

export function fillWithLabels(select, first) {
  const chosen = select.value;
  const options = outline().map(([each, depth]) => new Option("\u2003".repeat(depth) + each.name.slice(0, 90), each.id));
  select.replaceChildren(new Option(first, ""), ...options);
  select.value = known.labels.has(chosen) ? chosen : "";
}
