// The list: search, filters and labelling in bulk.
import { byId, make, number } from "./dom.js";
import { picker } from "./picker.js";
import { alone, ask, decide, fillWithLabels, known, named, objectionText } from "./server.js";

const PAGE = 50, MOST = 5000, TYPING_MILLISECONDS = 200;
const filters = byId("filters"), selected = new Map();
let start = 0, total = 0, latest = 0, timer;

const found = (from, count) => ask(`patents?${new URLSearchParams([...new FormData(filters), ["start", from], ["count", count]])}`);

export async function open() {
  fillWithLabels(filters.label, "Any label");
  byId("bulk-adding").hidden = known.state.yes_no;
  byId("bulk-yes").hidden = !known.state.yes_no;
  byId("bulk-none").textContent = known.state.yes_no ? "No" : "No label";
  await load();
}

/** The rows stay as they are while some are selected. */
export async function refresh() {
  if (!selected.size) await load();
}

async function load() {
  const mine = ++latest, answer = await found(start, PAGE);
  if (mine !== latest) return;
  total = answer.total;
  if (start && start >= total) return turn(-start);
  const empty = answer.waiting ? "The model is still working this out." : "No patent matches.";
  const rows = answer.rows.length ? answer.rows.map(row) : [make("tr", {}, make("td"), make("td", { className: "faint" }, empty))];
  byId("rows").replaceChildren(make("tbody", {}, ...rows));
  byId("rows").dataset.text = filters.text.value;
  byId("earlier").disabled = !start;
  byId("later").disabled = start + PAGE >= total;
  drawSelection();
}

function row(patent) {
  const box = make("input", { type: "checkbox", checked: selected.has(patent.key), ariaLabel: `Select ${patent.id}` });
  box.onchange = () => {
    if (box.checked) selected.set(patent.key, patent);
    else selected.delete(patent.key);
    drawSelection();
  };
  const facts = [patent.id, patent.year, patent.applicants.join("; ")].filter(Boolean).join(" · ");
  const labels = patent.decided ?? patent.suggested;
  return make("tr", {},
    make("td", {}, box),
    make("td", {}, make("button", { className: "link", onclick: () => (location.hash = `one/${patent.key}`) }, patent.title), make("small", {}, facts)),
    make("td", {},
      labels && make(patent.decided ? "b" : "span", {}, named(labels)),
      make("small", {}, patent.decided ? "Decided by a person" : labels ? "Suggested" : "No suggestion yet"),
      patent.objection && make("small", { className: "objection" }, objectionText(patent.objection))),
  );
}

function drawSelection() {
  const range = total > PAGE ? `${number(start + 1)} to ${number(Math.min(start + PAGE, total))} of ` : "";
  byId("found").textContent = `${range}${number(total)}${selected.size ? `, ${number(selected.size)} selected` : ""}`;
  byId("bulk-actions").disabled = !selected.size;
  byId("all").checked = selected.size > 0;
  byId("all").indeterminate = selected.size > 0 && selected.size < total;
}

function turn(step) {
  start += step;
  byId("list").scrollTop = 0;
  return load();
}

/** `change` gives a patent's labels, null to withdraw its decision, or undefined to leave it. */
function decideSelected(change) {
  const pairs = [...selected.values()].map((each) => [each.key, change(each)]).filter(([, labels]) => labels !== undefined);
  alone(async () => {
    if (pairs.length) await decide(Object.fromEntries(pairs), "noticed");
    selected.clear();
    await load();
  });
}

filters.onsubmit = (event) => event.preventDefault();
filters.oninput = () => {
  selected.clear();
  clearTimeout(timer);
  timer = setTimeout(() => turn(-start).catch(console.warn), TYPING_MILLISECONDS);
};
byId("all").onchange = () => alone(async () => {
  const rows = selected.size ? [] : (await found(0, MOST)).rows;
  selected.clear();
  for (const each of rows) selected.set(each.key, each);
  await load();
});
byId("earlier").onclick = () => alone(() => turn(-PAGE));
byId("later").onclick = () => alone(() => turn(PAGE));
byId("bulk-adding").append(picker("Add a label to these", (id) => decideSelected((each) => [...(each.decided ?? []), id])));
byId("bulk-yes").onclick = () => decideSelected(() => [...known.labels.keys()]);
byId("bulk-accept").onclick = () => decideSelected((each) => (each.decided ? undefined : each.suggested ?? undefined));
byId("bulk-none").onclick = () => decideSelected(() => []);
byId("bulk-withdraw").onclick = () => decideSelected((each) => (each.decided ? null : undefined));
