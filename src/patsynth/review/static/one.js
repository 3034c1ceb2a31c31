// One patent at a time.
import { byId, faint, fill, make, marked, number, percent, warn } from "./dom.js";
import { picker } from "./picker.js";
import { alone, ask, decide, followed, isBusy, known, named, nameOf, objectionText } from "./server.js";

const REASONS = {
  random: "Drawn at random, to test the model",
  doubt: "Picked since the model can learn from it",
  best: "The likeliest that is left",
};
// Nobody reads a patent so quickly: a key or click within this time was meant for the one before.
const UNSEEN_MILLISECONDS = 300;
const DIGITS = 9, LINE_PIXELS = 60;

let patent = null, shown = [], ticked = new Set(), shownAt = 0, suggestedAt = 0, loads = 0, timer;
// The ticks that were changed and not saved, with the decision that they started from, by key.
const drafts = new Map();
const isFromList = () => patent.picked === "noticed";
const isAskedAgain = () => patent.picked === "amended";
const decisionOf = (each) => JSON.stringify([each.decision?.time, each.conflict?.length]);
const backToList = () => (location.hash = byId("to-list").hash);

export async function open(key) {
  const mine = ++loads;
  // The card that was here before must not be decided while another is on its way.
  show(undefined);
  const next = key ? { ...(await ask(`patents/${key}`)).patent, picked: "noticed" } : (await ask("next")).offer;
  if (mine === loads) show(next);
}

/** Suggestions never change under the reader's eyes, but they may arrive. */
export async function refresh() {
  const before = patent, mine = loads;
  if (before && (before.suggested || drafts.has(before.key))) return;
  if (before === undefined) return open(location.hash.split("/")[1]);
  const answer = await ask(before ? `patents/${before.key}` : "next");
  if (patent !== before || mine !== loads || isBusy()) return;
  if (!before) show(answer.offer);
  else if (answer.patent.suggested && !drafts.has(before.key) && decisionOf(before) === decisionOf(answer.patent)) {
    show({ ...answer.patent, picked: before.picked });
  }
}

/** Shows a patent. Null means that none is left, and undefined that one is on its way. */
function show(next) {
  const isSame = next && next.key === patent?.key;
  patent = next;
  byId("deciding").hidden = byId("actions").disabled = !patent;
  if (!patent) return showEnd();
  const draft = drafts.get(patent.key), likely = (patent.suggested ?? []).filter((id) => isAskedAgain() && patent.unasked.includes(id));
  if (draft?.decision !== decisionOf(patent)) drafts.delete(patent.key);
  ticked = new Set(drafts.get(patent.key)?.ticked ?? (patent.decided ? [...patent.decided, ...likely] : patent.suggested));
  const answered = (patent.conflict ?? []).flatMap((each) => each.labels), candidates = patent.candidates.map((each) => each.label);
  const newer = candidates.filter((id) => patent.unasked?.includes(id));
  shown = [...newer, ...(patent.decided ?? []), ...answered, ...candidates, ...ticked];
  followLabels();
  suggestedAt = performance.now();
  byId("actions").dataset.fresh = "yes";
  clearTimeout(timer);
  timer = setTimeout(() => delete byId("actions").dataset.fresh, UNSEEN_MILLISECONDS);
  if (isSame) return;
  byId("patent").dataset.key = patent.key;
  shownAt = suggestedAt;
  for (const id of ["patent", "deciding", "card"]) byId(id).scrollTop = 0;
}

/** Draws the card in today's labels, which another tab or command may have edited. */
export function followLabels() {
  if (!patent) return;
  const isYesNo = known.state.yes_no;
  [ticked, shown] = [new Set(followed([...ticked])), isYesNo ? [...known.labels.keys()] : followed(shown)];
  byId("accept").hidden = byId("adding").hidden = isYesNo;
  byId("yes").hidden = !isYesNo;
  byId("none-text").textContent = isYesNo ? "No" : isAskedAgain() ? "No new label" : "No label";
  byId("skip-text").textContent = isFromList() ? "Back" : "Skip";
  drawText();
  drawChoices();
  const rows = patent.neighbours.map((each) => make("p", {}, each.title, make("small", {}, `${named(each.decided)} · ${each.id}`)));
  fill(byId("neighbours"), rows.length && make("h2", {}, "Decided patents like it"), ...rows);
}

export function unskip(event) {
  event.target.blur();
  alone(async () => {
    const { offer } = await ask("unskip", {});
    if (["", "#one"].includes(location.hash)) show(offer);
    else location.hash = "one";
  });
}

export const nextStep = () => make("span", { className: "next" }, "Next, train the final model on your decisions: stop the review and run ", make("code", {}, "patsynth run"), ".");

function showEnd() {
  const { skipped, figures } = known.state;
  delete byId("patent").dataset.key;
  fill(byId("patent"), patent === null && make("div", {},
    make("h1", {}, "Nothing is left to review"),
    skipped && faint(`You skipped ${number(skipped)}.`),
    skipped && make("button", { onclick: unskip }, "Offer them again"),
    !figures.screening?.skipped && make("p", {}, nextStep())));
}

const said = ({ by, time, source }) => [by && `by ${by}`, time && `on ${time.slice(0, 10)}`, source && `in ${source}`].filter(Boolean).join(" ");

function drawText() {
  const behind = patent.candidates.filter((each) => known.state.yes_no || ticked.has(each.label));
  const words = behind.flatMap((each) => [...each.query_words, ...each.words.flatMap((word) => [word, `${word}s`])]);
  const others = patent.family_size - 1 - patent.relatives.length;
  const facts = {
    Applicants: patent.applicants.join("; "),
    Codes: patent.codes.join(", "),
    "Same family": patent.relatives.join(", ") + (others ? ` and ${number(others)} more` : ""),
  };
  fill(byId("patent"),
    make("small", {}, patent.decision ? `Decided ${said(patent.decision)}: ${named(patent.decided)}` : REASONS[patent.picked.split("_")[0]]),
    make("h1", {}, ...marked(patent.title, words)),
    make("small", {}, [patent.id, patent.year, patent.status].filter(Boolean).join(" · ")),
    make("dl", {}, ...Object.entries(facts).flatMap(([name, value]) => (value ? [make("dt", {}, name), make("dd", {}, value)] : []))),
    patent.objection && make("p", { className: "objection" }, objectionText(patent.objection)),
    make("p", {}, ...marked(patent.abstract, words)),
    patent.claim && make("h2", {}, "First claim"),
    patent.claim && make("p", {}, ...marked(patent.claim, words)),
  );
}

function choice(id, place) {
  const label = known.labels.get(id), found = patent.candidates.find((each) => each.label === id), isYesNo = known.state.yes_no;
  const box = make("input", { type: "checkbox", checked: ticked.has(id), onchange: () => tick([id], !ticked.has(id)) });
  return make("label", { className: isYesNo ? "choice open" : "choice" },
    isYesNo || place >= DIGITS ? make("span") : make("kbd", {}, String(place + 1)),
    isYesNo ? make("span") : box,
    make("span", { title: label.id }, make("b", {}, label.name), label.parent && make("span", { className: "faint" }, ` in ${nameOf(label.parent)}`)),
    make("span", { className: "faint" }, found && percent(found.score)),
    label.description && make("small", { title: label.description }, label.description),
    found?.query_words.length && make("small", {}, `Its query finds: ${found.query_words.join(", ")}`),
    found?.words.length && make("small", {}, `Words: ${found.words.join(", ")}`),
    found?.like && (isYesNo || ticked.has(id)) && make("small", { className: "like", title: found.like.title }, `Like ${found.like.id}: ${found.like.title}`),
  );
}

/** What is special about a conflict, or about a patent that is older than a label. */
function question() {
  const button = (text, onclick) => make("button", { className: "link", onclick: (event) => (event.target.blur(), onclick(event)) }, text);
  const later = !isFromList() && make("p", {}, button("Leave all of these for later", (event) => skip(event, true)));
  if (patent.conflict) {
    const take = (each) => !known.state.yes_no && button("Tick these", () => tick(followed(each.labels), true, new Set()));
    const answers = patent.conflict.map((each) => make("p", {}, make("b", {}, `${each.by}: `), named(each.labels), " ", take(each)));
    return make("div", { className: "question" }, make("p", {}, "Two readers differ. Your answer settles it."), ...answers, later);
  }
  const newer = followed(patent.unasked ?? []).slice(0, 3).map((id) => `“${nameOf(id)}”`).join(", ");
  return newer && make("div", { className: "question" }, make("p", {}, `This was decided before ${newer} was added. Does that apply too?`), later);
}

function drawChoices() {
  fill(byId("choices"),
    question(),
    make("h2", {}, known.state.yes_no ? "Does it belong?" : "Labels"),
    !patent.suggested && faint("Suggestions are on their way. You can decide without them."),
    patent.by_llm && !patent.decided && faint("The LLM chose these labels. They count until a person decides. The percentages are the classifier's."),
    patent.off_topic && faint("This looks off topic. If it belongs, its field may just be new to the model."),
    ...shown.map(choice));
}

/** While an answer is on its way, the ticks stay as they were sent. */
function tick(ids, on, from = ticked) {
  if (!isBusy()) {
    [shown, ticked] = [[...new Set([...shown, ...ids])], from];
    for (const id of ids) ticked[on ? "add" : "delete"](id);
    drafts.set(patent.key, { ticked: [...ticked], decision: decisionOf(patent) });
  }
  drawText();
  drawChoices();
}

const isTooSoon = (event, since) => event.timeStamp < since + UNSEEN_MILLISECONDS;

function save(event, labels) {
  if (isTooSoon(event, shownAt)) return;
  const { key, seen, picked } = patent, mine = loads;
  alone(async () => {
    const answer = await decide({ how: "card", picked, answers: { [key]: { labels, seen } } });
    if (!answer) return;
    drafts.delete(key);
    if (mine !== loads) await open(location.hash.split("/")[1]);
    else if (picked === "noticed") backToList();
    else show(answer.state ? answer.offer : (await ask("next")).offer);
  });
}

function accept(event) {
  if (!drafts.has(patent.key) && isTooSoon(event, suggestedAt)) return;
  if (ticked.size || patent.suggested || patent.decided) save(event, [...ticked]);
  else warn("Choose a label first, or press N for none.");
}

function skip(event, all_such = false) {
  if (isTooSoon(event, shownAt)) return;
  if (isFromList()) backToList();
  else alone(async () => show((await ask("skip", { key: patent.key, picked: patent.picked, all_such })).offer));
}

const yes = (event) => save(event, [...known.labels.keys()]);
const none = (event) => save(event, isAskedAgain() ? patent.decided : []);
const adding = picker("Add a label (press /)", (id) => tick([id], true));

/** What a key does here, if anything. */
export function actionFor(key) {
  if (!patent) return null;
  if (known.state.yes_no) return { y: yes, n: none, s: skip }[key];
  if (/^[1-9]$/.test(key)) return shown[key - 1] && (() => tick([shown[key - 1]], !ticked.has(shown[key - 1])));
  return { enter: accept, a: accept, n: none, s: skip, "/": () => adding.firstChild.focus() }[key];
}

/** The scroll keys move the patent's text, wherever the focus is. */
export function scrollFor({ key, shiftKey, target }) {
  const text = [byId("patent"), byId("card")].find((each) => each.scrollHeight > each.clientHeight), page = 0.9 * text?.clientHeight;
  if (!text || (key === " " && target.matches("input"))) return null;
  const steps = { ArrowDown: LINE_PIXELS, ArrowUp: -LINE_PIXELS, PageDown: page, PageUp: -page, " ": shiftKey ? -page : page, End: text.scrollHeight, Home: -text.scrollHeight };
  return steps[key] && (() => text.scrollBy(0, steps[key]));
}

byId("adding").append(adding);
for (const [id, action] of Object.entries({ accept, yes, none, skip })) {
  byId(id).onclick = (event) => {
    byId(id).blur();
    action(event);
  };
}
