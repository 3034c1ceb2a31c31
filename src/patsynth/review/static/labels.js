// The taxonomy, and editing it.
import { byId, make, number } from "./dom.js";
import { matching } from "./picker.js";
import { alone, ask, fillWithLabels, known, outline, warn } from "./server.js";

const MOST = 300;
const editor = byId("editor"), form = editor.querySelector("form"), fields = form.elements;
let edited = null;

export async function open() {
  await ask("labels");
  draw();
}

export const refresh = () => (editor.open ? null : open());

function draw() {
  const typed = byId("label-filter").value.trim();
  const rows = typed ? matching(typed).map((each) => [each, 0]) : outline();
  const rest = rows.length > MOST ? `${number(rows.length - MOST)} more: type to find them.` : !rows.length && "No label matches.";
  byId("taxonomy").replaceChildren(make("tbody", {},
    make("tr", {}, ...["Label", "Decided patents", "Scope note"].map((each) => make("th", {}, each))),
    ...rows.slice(0, MOST).map(row),
    rest && make("tr", {}, make("td", { className: "faint" }, rest)),
  ));
}

function row([label, depth]) {
  const code = !label.id.endsWith(label.name) && make("span", { className: "faint" }, ` ${label.id}`);
  const name = make("td", {}, make("button", { className: "link", onclick: () => edit(label) }, label.name), code);
  name.style.paddingLeft = `${0.5 + 1.3 * depth}rem`;
  const confirm = () => alone(() => change({ action: "confirm", label: label.id }));
  const older = label.unasked && make("small", {}, `${number(label.unasked)} decisions are older. `,
    make("button", { className: "link", onclick: confirm }, "Count them as no"));
  return make("tr", {}, name, make("td", {}, number(label.count), older), make("td", { className: "faint" }, label.description));
}

async function change(request) {
  await ask("edit", request);
  draw();
}

function edit(label) {
  edited = label;
  fillWithLabels(fields.parent, "None");
  fillWithLabels(fields.into, "Keep it apart");
  form.querySelector("h2").textContent = label ? `Edit ${label.id}` : "Add a label";
  form.querySelector(".error").textContent = "";
  [fields.title.value, fields.parent.value] = [label?.name ?? "", label?.parent ?? ""];
  [fields.note.value, fields.into.value] = [label?.description ?? "", ""];
  for (const each of form.querySelectorAll(".existing")) each.hidden = !label;
  editor.showModal();
}

/** Moving or renaming can change a label's id, so each step finds the label afresh. */
async function save() {
  const [name, parent, note] = [fields.title.value.trim(), fields.parent.value, fields.note.value.trim()];
  if (!edited) return change({ action: "add", label: name, to: parent, description: note });
  if (fields.into.value) return change({ action: "merge", label: edited.id, to: fields.into.value });
  if (note !== edited.description) await change({ action: "describe", label: edited.id, to: note });
  if (name !== edited.name) {
    await change({ action: "rename", label: edited.id, to: name });
    edited = [...known.labels.values()].find((each) => each.name === name && each.parent === edited.parent);
  }
  if (parent !== (edited.parent ?? "")) await change({ action: "move", label: edited.id, to: parent });
}

function submit(action) {
  alone(async () => {
    try {
      await action();
      editor.close();
    } catch (error) {
      form.querySelector(".error").textContent = error.message;
      warn("");
    }
  });
}

form.onsubmit = (event) => {
  event.preventDefault();
  submit(save);
};
fields.cancel.onclick = () => editor.close();
fields.drop.onclick = () => submit(() => change({ action: "drop", label: edited.id }));
byId("new-label").onclick = () => edit(null);
byId("label-filter").oninput = draw;
