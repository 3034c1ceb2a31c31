// A field that finds a label by any parts of its name, code, parent or scope note.
import { make } from "./dom.js";
import { known, nameOf } from "./server.js";

const MOST = 8;

export function matching(text) {
  const typed = text.trim().toLowerCase(), words = typed.split(/\s+/);
  const rank = (label) => {
    const id = label.id.toLowerCase(), name = label.name.toLowerCase();
    const has = (within) => words.every((word) => within.includes(word));
    const ranks = [id === typed || name === typed, name.startsWith(typed), has(`${id} ${name}`)];
    return [...ranks, has(`${id} ${name} ${nameOf(label.parent ?? "")} ${label.description}`.toLowerCase())].indexOf(true);
  };
  const ranked = [...known.labels.values()].map((each) => [rank(each), each]).filter(([place]) => place >= 0);
  return ranked.sort((a, b) => a[0] - b[0]).map(([, each]) => each);
}

export function picker(placeholder, onPick) {
  const input = make("input", { placeholder, ariaLabel: placeholder, role: "combobox", autocomplete: "off" });
  const list = make("ul", { role: "listbox", hidden: true });
  let found = [], at = 0;

  function choose(label) {
    input.value = "";
    input.blur();
    onPick(label.id);
  }

  function draw() {
    list.hidden = !input.value.trim();
    const items = found.map((label, place) => make("li",
      { role: "option", ariaSelected: String(place === at), onmousedown: (event) => (event.preventDefault(), choose(label)) },
      label.name, make("small", {}, [label.parent && nameOf(label.parent), label.description].filter(Boolean).join(" · "))));
    list.replaceChildren(...(items.length ? items : [make("li", { className: "faint" }, "No label matches.")]));
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  input.oninput = () => {
    [found, at] = [input.value.trim() ? matching(input.value).slice(0, MOST) : [], 0];
    draw();
  };
  input.onblur = () => {
    [input.value, found, list.hidden] = ["", [], true];
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      at = (at + step + found.length) % found.length;
      draw();
    } else if (event.key === "Enter" && found.length) choose(found[at]);
    else if (event.key === "Escape") input.blur();
    else return;
    event.preventDefault();
  };
  return make("span", { className: "picker" }, input, list);
}
