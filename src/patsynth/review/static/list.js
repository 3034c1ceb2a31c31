// The list: search, filters and labelling in bulk. Its search is kept in the address.
import { byId, choose, counted, fill, linkTo, make, marked, number, showFault, warn } from "./dom.js";
import { editWithQuery } from "./labels.js";
import { picker } from "./picker.js";
import { alone, ask, decide, fillWithLabels, known, named, nameOf, objectionText, Refusal, report } from "./server.js";

const PAGE = 50, MOST = 5000, TYPING_MILLISECONDS = 200, SLOW_MILLISECONDS = 600;
const filters = byId("filters"), selected = new Map();
let start = 0, total = 0, latest = 0, timer;

const asked = (more) => new URLSearchParams({ ...Object.fromEntries(new FormData(filters)), ...more });

export async function open(search) {
  const before = String(asked());
  fillWithLabels(filters.label, "Any label");
  if (search) {
    const kept = new URLSearchParams(search);
    for (const field of filters.elements) {
      field.value = kept.get(field.name) ?? "";
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
    start = Number(kept.get("start")) || 0;
  }
  if (String(asked()) !== before) selected.clear();
  byId("bulk-adding").hidden = byId("bulk-removing").hidden = known.state.yes_no;
  byId("bulk-yes").hidden = !known.state.yes_no;
  byId("bulk-none").textContent = known.state.yes_no ? "No" : "No label";
  await load();
}

/** The rows stay as they are while some are selected. */
export async function refresh() {
  if (!selected.size) await load();
}

function remember() {
  byId("to-list").hash = `list?${asked({ start })}`;
  if (!byId("list").hidden) history.replaceState(null, "", byId("to-list").hash);
}

async function load() {
  const mine = ++latest, text = filters.text.value;
  let answer = { total: 0, rows: [] }, refusal = null;
  remember();
  // The first search of a large export waits for its index.
  const slow = setTimeout(() => mine === latest && (byId("found").textContent = "Searching…"), SLOW_MILLISECONDS);
  try {
    answer = await ask(`patents?${asked({ start, count: PAGE })}`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refusal = error;
  } finally {
    clearTimeout(slow);
  }
  if (mine !== latest) return;
  total = answer.total;
  if (start && start >= total) return turn(-start);
  showFault(byId("search-fault"), text, refusal);
  const empty = !refusal && (answer.waiting ? "The model is still working this out." : "No patent matches.");
  const rows = answer.rows.length ? answer.rows.map(row) : [make("tr", {}, make("td"), make("td", { className: "faint" }, empty))];
  fill(byId("rows"), make("tbody", {}, ...rows));
  byId("rows").dataset.text = text;
  byId("earlier").disabled = !start;
  byId("later").disabled = start + PAGE >= total;
  byId("saving").hidden = !text.trim() || Boolean(refusal);
  drawSelection();
}

function row(patent) {
  const box = make("input", { type: "checkbox", checked: selected.has(patent.key), ariaLabel: `Select ${patent.id}` });
  if (box.checked) selected.set(patent.key, patent);
  box.onchange = () => {
    if (box.checked) selected.set(patent.key, patent);
    else selected.delete(patent.key);
    drawSelection();
  };
  const words = patent.matched, codes = patent.codes.filter((each) => words?.includes(each)).join(", ");
  const facts = [patent.id, patent.year, patent.status, patent.applicants.join("; "), codes].filter(Boolean).join(" · ");
  const labels = patent.decided ?? patent.suggested;
  return make("tr", {},
    make("td", {}, box),
    make("td", {},
      linkTo(patent, ...marked(patent.title, words)),
      make("small", {}, ...marked(facts, words)),
      patent.snippet && make("small", { className: "snippet" }, ...marked(patent.snippet, words))),
    make("td", {},
      labels && make(patent.decided ? "b" : "span", {}, named(labels)),
      make("small", {}, patent.decided ? "Decided by a person" : patent.by_llm ? "Labelled by the LLM" : labels ? "Suggested" : "No suggestion yet"),
      patent.objection && make("small", { className: "objection" }, objectionText(patent.objection))),
  );
}

function drawSelection() {
  const range = total > PAGE ? `${number(start + 1)} to ${number(Math.min(start + PAGE, total))} of ` : "";
  byId("found").textContent = `${range}${number(total)} found${selected.size ? `, ${number(selected.size)} selected` : ""}`;
  byId("bulk-actions").disabled = !selected.size;
  byId("all").checked = selected.size > 0;
  byId("all").indeterminate = selected.size > 0 && selected.size < total;
}

function turn(step) {
  start += step;
  byId("list").scrollTop = 0;
  return load();
}

/** `labelsOf` gives a patent's labels, null for none to send, or undefined to leave it out. */
async function decideSelected(change, labelsOf, otherwise) {
  const pairs = [...selected.values()].map((each) => [each.key, { labels: labelsOf(each), seen: each.seen }]);
  const answers = Object.fromEntries(pairs.filter(([, each]) => each.labels !== undefined));
  if (!Object.keys(answers).length) return warn(otherwise);
  if (!(await decide({ ...change, picked: "noticed", answers }))) return;
  selected.clear();
  await load();
}

const set = (labelsOf, otherwise) => () => alone(() => decideSelected({ how: "set" }, labelsOf, otherwise));
const onlySuggested = (test) => [...selected.values()].filter((each) => !each.decided && each.suggested?.some(test));

async function addLabel(label) {
  const count = onlySuggested((id) => id !== label).length;
  const choice = count ? await choose(`Other labels are suggested for ${counted(count, "undecided patent")}`,
    [`Adding “${nameOf(label)}” decides them. Labels that people gave stay in any case.`],
    { keep: "Accept the suggestions too", drop: "Drop the suggestions", "": "Cancel" }) : "drop";
  if (choice) await decideSelected({ how: "add", label }, (each) => (each.decided ? null : (choice === "keep" && each.suggested) || []));
}

async function removeLabel(label) {
  const isBelow = (id) => id === label || (known.labels.has(id) && isBelow(known.labels.get(id).parent));
  const suggested = new Set(onlySuggested(isBelow));
  const choice = suggested.size ? await choose(`“${nameOf(label)}” is only suggested for ${counted(suggested.size, "patent")}`,
    ["Removing it from those decides them, with their other suggested labels."],
    { decide: "Decide them without it", leave: "Leave them undecided", "": "Cancel" }) : "leave";
  if (choice) await decideSelected({ how: "remove", label }, (each) => (choice === "decide" && suggested.has(each) ? each.suggested : null));
}

filters.onsubmit = (event) => event.preventDefault();
filters.oninput = filters.text.oninput = () => {
  selected.clear();
  start = 0;
  remember();
  drawSelection();
  clearTimeout(timer);
  timer = setTimeout(() => turn(0).catch(report), TYPING_MILLISECONDS);
};
byId("all").onchange = () => alone(async () => {
  const rows = selected.size ? [] : (await ask(`patents?${asked({ count: MOST })}`)).rows;
  selected.clear();
  for (const each of rows) selected.set(each.key, each);
  await load();
});
byId("earlier").onclick = () => alone(() => turn(-PAGE));
byId("later").onclick = () => alone(() => turn(PAGE));
byId("saving").append(picker("Save this search as the query of…", (id) => editWithQuery(id, filters.text.value)));
byId("bulk-adding").append(picker("Add a label", (id) => alone(() => addLabel(id))));
byId("bulk-removing").append(picker("Remove a label", (id) => alone(() => removeLabel(id))));
byId("bulk-yes").onclick = set(() => [...known.labels.keys()]);
byId("bulk-none").onclick = set(() => []);
byId("bulk-accept").onclick = set((each) => (each.decided ? undefined : each.suggested ?? undefined), "None of these has a suggestion to accept.");
byId("bulk-withdraw").onclick = set((each) => (each.decided ? null : undefined), "None of these is decided.");
