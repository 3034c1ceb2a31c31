// Talking to the server. A decision stays in the browser's storage until the log has it.
import { choose, counted, number, warn } from "./dom.js";

const RETRY_MILLISECONDS = 1500;
const LOST = "The connection is lost. If the review was stopped, start it again and open its new address.";

// A reload is still the same tab. A duplicate gets a copy of the storage, but is another.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
const tab = (sessionStorage.tab = (isReload && sessionStorage.tab) || crypto.randomUUID());

export const known = { state: null, labels: new Map(), former: new Map(), onState: () => {}, onLabels: () => {} };
let labelsVersion, isWaiting = false, isLost = false, sent = 0, accepted = 0;

export class Refusal extends Error {
  constructor(answer) {
    super(answer.error);
    this.answer = answer;
  }
}

export async function ask(path, body) {
  const headers = { "Content-Type": "application/json", "X-Tab": tab }, mine = ++sent;
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
    answer = await response.json();
  } catch (error) {
    isLost = true;
    warn(LOST + (isWaiting ? " Your last decision is kept here, and is saved as soon as it is back." : ""));
    throw error;
  }
  if (isLost) warn("");
  isLost = false;
  if (!response.ok) {
    if (response.status < 500) throw new Refusal(answer);
    if (response.status !== 503) warn(answer.error);
    throw new Error(answer.error);
  }
  // A state that was asked for before a change had ended is out of date.
  if (answer.state && (body || mine > accepted)) {
    accepted = body ? sent : mine;
    known.state = answer.state;
  }
  if (answer.labels) {
    known.labels = new Map(answer.labels.map((each) => [each.id, each]));
    [known.former, labelsVersion] = [new Map(Object.entries(answer.former)), answer.state.labels];
    known.onLabels();
  } else if (answer.state?.ready && answer.state.labels !== labelsVersion) await ask("labels");
  if (answer.state) known.onState(known.state);
  return answer;
}

const prefix = () => `unsent:${known.state.project.id}:${JSON.stringify(known.state.by)}:`;

/** Resolves once the server has answered. The change is sent again for as long as that takes. */
async function send(change) {
  isWaiting = true;
  try {
    for (;;) {
      try {
        return await ask("decide", change);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        for (const each of document.querySelectorAll("main, nav")) each.inert = true;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  } finally {
    isWaiting = false;
    for (const each of document.querySelectorAll("main, nav")) each.inert = false;
  }
}

function askToReplace(change, { keys, first }) {
  const answers = Object.values(change.answers), others = answers.length - keys.length;
  const lines = first.map((each) => `${each.id}: ${each.decided ? named(each.decided) : "its decision was withdrawn"}${each.by && `, by ${each.by}`}`);
  if (change.how === "card") {
    const mine = `Your answer, not saved yet: ${named(answers[0].labels)}`;
    return choose("This patent was decided after you opened it", [first[0].title, ...lines, mine],
      { keep: "Keep that decision", replace: "Save mine instead" });
  }
  const isWithdrawing = answers.every((each) => !each.labels), more = keys.length - first.length;
  return choose(`${isWithdrawing ? "Withdraw" : "Replace"} people's decisions on ${counted(keys.length, "patent")}?`,
    [...lines, more && `and ${number(more)} more`], {
      keep: others && !isWithdrawing && `Keep those, and save the other ${number(others)}`,
      replace: isWithdrawing ? "Withdraw them" : "Replace them",
      "": "Cancel",
    });
}

/** Saves a change, asking first if it would replace other decisions. Null means cancelled. */
async function deliver(change) {
  try {
    const answer = await send(change);
    warn("");
    return answer;
  } catch (error) {
    const replaces = error.answer?.replaces;
    if (!replaces) throw error;
    const choice = await askToReplace(change, replaces);
    if (!choice) return null;
    if (choice === "replace") return await deliver({ ...change, confirmed: replaces.seen });
    if (change.how === "card") return await deliver({ ...change, how: "keep", confirmed: replaces.seen });
    for (const key of replaces.keys) delete change.answers[key];
    return Object.keys(change.answers).length ? await deliver(change) : {};
  } finally {
    localStorage.removeItem(prefix() + change.id);
  }
}

export function decide(change) {
  const id = `${Date.now()}-${crypto.randomUUID()}`;
  localStorage.setItem(prefix() + id, JSON.stringify({ id, ...change }));
  return deliver({ id, ...change });
}

export async function deliverUnsent() {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(prefix())).sort()) {
    await deliver(JSON.parse(localStorage.getItem(key))).catch((error) => warn(`A decision from earlier was not saved. ${error.message}`));
  }
}

export const isBusy = () => "busy" in document.body.dataset;

export function report(error) {
  if (error instanceof Refusal) warn(error.message);
  else console.warn(error);
}

/** Runs one action at a time, and drops any that is asked for meanwhile. */
export async function alone(action) {
  if (isBusy()) return;
  document.body.dataset.busy = "yes";
  try {
    await action();
  } catch (error) {
    report(error);
  } finally {
    delete document.body.dataset.busy;
  }
}

/** Today's form of some labels, after renames, merges and deletions. */
export const followed = (ids) => [...new Set(ids.map((id) => (known.labels.has(id) ? id : known.former.get(id))))].filter((id) => known.labels.has(id));

export const nameOf = (id) => known.labels.get(id)?.name ?? id;

export function named(ids) {
  if (known.state.yes_no) return ids.length ? "Yes" : "No";
  return followed(ids).map(nameOf).join("; ") || "No label";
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
