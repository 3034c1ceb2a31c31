export const byId = (id) => document.getElementById(id);
export const number = (n) => n.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** An element. Strings become text and never markup, and falsy children are left out. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...children.filter(Boolean));
export const faint = (text) => make("p", { className: "faint" }, text);
export const linkTo = (patent, ...children) => make("a", { href: `#one/${patent.key}` }, ...children);

export function warn(text) {
  byId("alert").textContent = text;
  byId("alert").hidden = !text;
}

// Scripts in which a word may begin and end anywhere.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

/** The text in pieces, with these words and phrases marked. */
export function marked(text, words) {
  if (!words?.length) return [text];
  const patterns = words.toSorted((a, b) => b.length - a.length).map((word) => {
    const plain = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "[\\s-]+");
    return UNSPACED.test(word) ? plain : `(?<![\\p{L}\\p{N}])${plain}(?![\\p{L}\\p{N}])`;
  });
  return text.split(new RegExp(`(${patterns.join("|")})`, "iu")).map((part, at) => (at % 2 ? make("mark", {}, part) : part));
}

/** Shows why a query was refused, with the faulty place marked. No refusal clears it. */
export function showFault(element, text, refusal) {
  const at = refusal?.answer.position, start = Math.max(0, at - 60);
  element.hidden = !refusal;
  fill(element, refusal?.message, at !== undefined &&
    make("code", {}, text.slice(start, at), make("mark", {}, text[at] ?? " "), text.slice(at + 1, at + 60)));
}

/** Asks a question, and resolves to the key of the chosen option, or to "" if it is dismissed. */
export function choose(question, details, options) {
  const dialog = byId("question"), heading = make("h3", { tabIndex: -1, autofocus: true }, question);
  const buttons = Object.entries(options).map(([key, text]) => text && make("button", { onclick: () => dialog.close(key) }, text));
  // The heading takes the focus, so that a second Enter answers nothing.
  fill(dialog, heading, ...details.map((each) => each && make("p", {}, each)), make("p", { className: "tools" }, ...buttons));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}
