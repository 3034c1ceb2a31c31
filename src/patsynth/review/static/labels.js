// The taxonomy, and editing it.
import { byId, choose, counted, faint, fill, make, marked, number, percent, showFault } from "./dom.js";
import { matching } from "./picker.js";
import { alone, ask, fillWithLabels, known, named, outline, Refusal, report } from "./server.js";

const MOST = 300, TYPING_MILLISECONDS = 250;
const editor = byId("editor"), form = editor.querySelector("form"), fields = form.elements;
// The form's field for each of a label's.
const FIELDS = { name: fields.title, parent: fields.parent, description: fields.note, query: fields.query };
let edited = null, trials = 0, timer;

export async function open() {
  await ask("labels");
  draw();
}

export const refresh = () => (editor.open ? null : open());

function draw() {
  const typed = byId("label-filter").value.trim();
  const rows = typed ? matching(typed).map((each) => [each, 0]) : outline();
  const rest = rows.length > MOST ? `${number(rows.length - MOST)} more: type to find them.` : !rows.length && "No label matches.";
  fill(byId("taxonomy"), make("tbody", {},
    make("tr", {}, ...["Label", "Decided patents", "Scope note and query"].map((each) => make("th", {}, each))),
    ...rows.slice(0, MOST).map(row),
    rest && make("tr", {}, make("td", { className: "faint" }, rest)),
  ));
}

function row([label, depth]) {
  const code = !label.id.endsWith(label.name) && make("span", { className: "faint" }, ` ${label.id}`);
  const name = make("td", {}, make("button", { className: "link", onclick: () => edit(label) }, label.name), code);
  name.style.paddingLeft = `${0.5 + 1.3 * depth}rem`;
  const confirm = () => alone(() => change({ action: "confirm", seen: label }));
  const older = label.unasked && make("small", {}, `${number(label.unasked)} decided before it was added. `,
    make("button", { className: "link", onclick: confirm }, "Count them as no"));
  const about = make("td", { className: "faint" }, label.description, label.query && make("code", {}, label.query));
  return make("tr", {}, name, make("td", {}, number(label.count), older), about);
}

async function change(request) {
  await ask("edit", request);
  draw();
}

/** Fills the form from a label, except for the fields that were changed from the `old` one. */
function fillForm(label, old) {
  const typed = Object.entries(FIELDS).filter(([name, field]) => old && field.value !== (old[name] ?? "")).map(([, field]) => [field, field.value]);
  fillWithLabels(fields.parent, "None");
  fillWithLabels(fields.into, "Keep it apart");
  for (const [name, field] of Object.entries(FIELDS)) field.value = label?.[name] ?? "";
  for (const [field, value] of typed) field.value = value;
  form.querySelector("h3").textContent = label ? `Edit ${label.name}` : "Add a label";
  edited = label;
}

function edit(label) {
  fillForm(label);
  fields.into.value = byId("edit-fault").textContent = "";
  for (const each of form.querySelectorAll(".existing")) each.hidden = !label;
  editor.showModal();
  fill(byId("trial"));
  tryQuery().catch(report);
}

export function editWithQuery(id, query) {
  edit(known.labels.get(id));
  fields.query.value = query;
  tryQuery().catch(report);
}

async function tryQuery() {
  const mine = ++trials, query = fields.query.value;
  let trial = null, refusal = null;
  try {
    if (query.trim()) trial = await ask("try", { query, label: edited?.id ?? "" });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refusal = error;
  }
  if (mine !== trials) return;
  showFault(byId("query-fault"), query, refusal);
  fill(byId("trial"), ...(trial ? trialParts(trial) : [faint("Type a query to see which patents it finds, such as: stent* OR “bone screw” OR code:A61B17")]));
}

function trialParts({ total, right, decided_hits, having, hits, missed }) {
  const why = (each) => each.matched?.join(", ") ?? (each.decided ? `Decided: ${named(each.decided)}` : "Suggested for this label");
  const patents = (title, some) => (some.length ? [make("h2", {}, title), ...some.map((each) => make("p", {}, ...marked(each.title, each.matched),
    make("small", {}, why(each))))] : []);
  const scores = edited && [
    decided_hits && `Precision ${percent(right / decided_hits)}: ${number(right)} of its ${counted(decided_hits, "decided hit")} have this label.`,
    having && `Recall ${percent(right / having)}: it finds ${number(right)} of the ${number(having)} that have it.`,
  ].filter(Boolean).join(" ");
  return [
    make("p", {}, make("b", {}, `Finds ${counted(total, "patent")}. `), scores),
    scores && make("small", {}, "The random sample and held-out patents are left out of these figures."),
    ...patents("Some hits", hits),
    ...patents("Likely patents that it misses", missed),
  ];
}

function submit(request) {
  alone(async () => {
    try {
      await change({ ...request, seen: edited });
      editor.close();
    } catch (error) {
      byId("edit-fault").textContent = error instanceof Refusal ? error.message : "Nothing was saved, since the review does not answer.";
      await ask("labels");
      if (known.labels.has(edited?.id)) fillForm(known.labels.get(edited.id), edited);
    }
  });
}

form.onsubmit = (event) => {
  event.preventDefault();
  const typed = Object.entries(FIELDS).map(([name, field]) => [name, field.value]);
  submit({ action: "save", into: fields.into.value, ...Object.fromEntries(typed) });
};
fields.query.oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(() => tryQuery().catch(report), TYPING_MILLISECONDS);
};
fields.cancel.onclick = () => editor.close();
fields.drop.onclick = async () => {
  const details = [`People gave it to ${counted(edited.count, "patent")}.`];
  if (!edited.count || (await choose(`Delete “${edited.name}”?`, details, { yes: "Delete it", "": "Cancel" }))) submit({ action: "drop" });
};
byId("new-label").onclick = () => edit(null);
byId("label-filter").oninput = draw;
