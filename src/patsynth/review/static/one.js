// One patent at a time.
import { byId, faint, make, percent } from "./dom.js";
import { picker } from "./picker.js";
import { alone, ask, decide, known, named, objectionText, warn } from "./server.js";

const REASONS = {
  random: "Drawn at random, to test the model",
  doubt: "Picked since the model can learn from it",
  best: "The likeliest that is left",
};
const DIGITS = 9;

let patent = null, shown = [], ticked = new Set(), isTouched = false;
const isFromList = () => patent?.picked === "noticed";

export async function open(key) {
  show(key ? { ...(await ask(`patents/${key}`)).patent, picked: "noticed" } : (await ask("next")).offer);
}

/** Suggestions never change under the reader's eyes, but they may arrive. */
export async function refresh() {
  if (!patent || (!isTouched && !patent.suggested)) await alone(() => open(isFromList() && patent.key));
}

export function show(next) {
  const isSame = next && next.key === patent?.key;
  [patent, isTouched] = [next, false];
  byId("deciding").hidden = !patent;
  if (!patent) return showEnd();
  ticked = new Set(patent.decided ?? patent.suggested ?? []);
  shown = [...new Set([...(patent.decided ?? []), ...patent.candidates.map((each) => each.label)])];
  const isYesNo = known.state.yes_no;
  byId("accept").hidden = byId("adding").hidden = isYesNo;
  byId("yes").hidden = !isYesNo;
  byId("none-text").textContent = isYesNo ? "No" : "No label";
  byId("skip-text").textContent = isFromList() ? "Back" : "Skip";
  byId("patent").dataset.key = patent.key;
  drawText();
  drawChoices();
  drawNeighbours();
  if (!isSame) byId("patent").scrollTop = byId("deciding").scrollTop = 0;
}

function showEnd() {
  const { skipped } = known.state;
  const again = make("button", { onclick: () => alone(async () => show((await ask("unskip", {})).offer)) }, "Offer them again");
  delete byId("patent").dataset.key;
  byId("patent").replaceChildren(
    make("h1", {}, "Nothing is left to review"),
    ...(skipped ? [faint(`You skipped ${skipped}.`), again] : []),
    faint("Run `patsynth run` to train on your decisions, or add an export with `patsynth add FILE --unlabelled`."),
  );
}

function marked(text) {
  const behind = patent.candidates.filter((each) => known.state.yes_no || ticked.has(each.label));
  const words = new Set(behind.flatMap((each) => each.words).flatMap((word) => [word, `${word}s`]));
  return text.split(/(\p{L}+)/u).map((part) => (words.has(part.toLowerCase()) ? make("mark", {}, part) : part));
}

function drawText() {
  const family = patent.family_size > 1 && `decides a family of ${patent.family_size}`;
  const facts = [patent.id, patent.year, patent.applicants.join("; "), family].filter(Boolean);
  const reason = patent.decision
    ? `${named(patent.decided)}: decided on ${patent.decision.time.slice(0, 10)} (${patent.decision.source})`
    : REASONS[patent.picked.split("_")[0]];
  byId("patent").replaceChildren(make("div", {},
    make("small", {}, reason),
    make("h1", {}, ...marked(patent.title)),
    make("small", {}, facts.join(" · ")),
    patent.objection && make("p", { className: "objection" }, objectionText(patent.objection)),
    make("p", {}, ...marked(patent.abstract)),
    patent.claim && make("h2", {}, "First claim"),
    patent.claim && make("p", {}, ...marked(patent.claim)),
  ));
}

function choice(id, place) {
  const label = known.labels.get(id), found = patent.candidates.find((each) => each.label === id);
  const box = make("input", { type: "checkbox", checked: ticked.has(id), onchange: () => toggle(id) });
  const code = label.id.endsWith(label.name) ? label.parent : label.id;
  return make("label", { className: "choice" },
    known.state.yes_no ? make("span") : place < DIGITS ? make("kbd", {}, String(place + 1)) : make("span"),
    known.state.yes_no ? make("span") : box,
    make("span", {}, make("b", {}, label.name), code && make("span", { className: "faint" }, ` ${code}`)),
    make("span", { className: "faint" }, found && percent(found.score)),
    label.description && make("small", { className: known.state.yes_no ? "" : "scope" }, label.description),
    found?.words.length && make("small", {}, `Words: ${found.words.join(", ")}`),
  );
}

function drawChoices() {
  shown = known.state.yes_no ? [...known.labels.keys()] : shown.filter((id) => known.labels.has(id));
  byId("choices").replaceChildren(make("div", {},
    make("h2", {}, known.state.yes_no ? "Does it belong?" : "Labels"),
    !patent.suggested && faint("Suggestions are on their way. You can decide without them."),
    patent.off_topic && faint("This looks off topic. If it belongs, its field may just be new to the model."),
    ...shown.map(choice),
  ));
}

function drawNeighbours() {
  const rows = patent.neighbours.map((each) => make("p", {},
    each.title, make("small", {}, `${named(each.decided)} · ${each.id} · similarity ${each.similarity.toFixed(2)}`)));
  byId("neighbours").replaceChildren(...(rows.length ? [make("h2", {}, "Labelled patents like it"), ...rows] : []));
}

function toggle(id, on = !ticked.has(id)) {
  if (!shown.includes(id)) shown.push(id);
  if (on) ticked.add(id);
  else ticked.delete(id);
  isTouched = true;
  drawText();
  drawChoices();
}

function save(labels) {
  return alone(async () => {
    const answer = await decide({ [patent.key]: labels }, patent.picked);
    if (isFromList()) location.hash = "list";
    else show(answer.offer);
  });
}

function accept() {
  if (ticked.size || patent.suggested) save([...ticked]);
  else warn("Choose a label first, or press N for none.");
}

function skip() {
  if (isFromList()) location.hash = "list";
  else alone(async () => show((await ask("skip", { id: patent.key })).offer));
}

const yes = () => save([...known.labels.keys()]);
const none = () => save([]);
const adding = picker("Add a label (press /)", (id) => toggle(id, true));

/** What a key does here, if anything. */
export function actionFor(key) {
  if (!patent) return null;
  if (known.state.yes_no) return { y: yes, n: none, s: skip }[key];
  if (/^[1-9]$/.test(key)) return shown[key - 1] && (() => toggle(shown[key - 1]));
  return { enter: accept, a: accept, n: none, s: skip, "/": () => adding.firstChild.focus() }[key];
}

byId("adding").append(adding);
for (const [id, action] of Object.entries({ accept, yes, none, skip })) {
  byId(id).onclick = () => {
    byId(id).blur();
    action();
  };
}
