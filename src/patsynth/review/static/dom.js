export const byId = (id) => document.getElementById(id);
export const number = (n) => n.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;

/** An element. Strings become text and never markup, and falsy children are left out. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const faint = (text) => make("p", { className: "faint" }, text);
