// How far the reading has come: a chart, the accuracy, and the last few decisions.
import { byId, counted, faint, fill, linkTo, make, number, percent } from "./dom.js";
import { named } from "./server.js";

const WIDTH = 220, HEIGHT = 92, LEFT = 30, TOP = 8, BOTTOM = 18;
let shown;

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A line through `points`, which ends at the right edge. `top` is the height of the axis. */
function chart(title, points, top, unit) {
  const [first] = points[0], [last, height] = points.at(-1), floor = HEIGHT - BOTTOM, right = WIDTH - 5;
  const x = (value) => LEFT + ((right - LEFT) * (value - first)) / (last - first || 1), y = (value) => floor - ((floor - TOP) * value) / top;
  const text = (across, down, content) => svg("text", { x: across, y: down, "text-anchor": "end" }, content);
  return [make("h2", {}, title), svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    svg("path", { class: "axis", d: `M${LEFT} ${TOP}V${floor}H${right}` }),
    svg("polyline", { points: points.map(([across, up]) => `${x(across)},${y(up)}`).join(" ") }),
    svg("circle", { cx: x(last), cy: y(height), r: 3 }),
    text(LEFT - 4, TOP + 4, number(top)), text(LEFT - 4, floor, "0"), text(LEFT + 10, HEIGHT - 3, number(first)), text(right, HEIGHT - 3, `${number(last)} ${unit}`))];
}

function chartOf({ figures: { screening, trail }, judged, families }) {
  if (screening?.sentence) {
    const steps = screening.found_at.flatMap((read, found) => [[read - 1, found], [read, found + 1]]);
    return chart("Relevant found", [[0, 0], ...steps, [screening.read, screening.found]], screening.found || 1, "read");
  }
  if (trail?.length > 1) return chart("F1 in this sitting", trail, 1, "decided");
  return [make("h2", {}, "Decided"), make("progress", { max: families || 1, value: judged })];
}

function accuracyLines({ figures: { accuracy, screening, fair_missing }, yes_no }) {
  if (!accuracy) {
    if (screening?.sentence) return ["Patents read best first cannot test the model, so the stopping rule is your guide."];
    const missing = fair_missing ? `Decide ${number(fair_missing)} more of the patents` : "It needs a labelled patent among those";
    return [`Not known yet. ${fair_missing === undefined ? "" : `${missing} that are drawn at random.`}`];
  }
  const [low, high] = accuracy.interval.map((each) => each.toFixed(2)), [right, found] = [accuracy.precision, accuracy.recall].map(percent);
  return [
    yes_no ? `When the model says yes, it is right ${right} of the time. It finds ${found} of the relevant patents.`
      : `${right} of the labels that the model gives are right, and it finds ${found} of the true ones.`,
    `F1 ${accuracy.f1.toFixed(2)}, likely ${low} to ${high}, tested on ${counted(accuracy.tested, "patent")}.`,
  ];
}

export function draw(state) {
  const { judged, families, figures, recent } = state;
  if (shown === (shown = JSON.stringify([judged, families, figures, recent, state.labels]))) return;
  byId("progress").textContent = `${number(judged)} of ${number(families)} decided`;
  fill(byId("chart"), ...chartOf(state));
  const [plain, exact] = accuracyLines(state);
  const readers = [...(figures.agreements ?? []), figures.conflicts && `${counted(figures.conflicts, "conflict")} to settle.`];
  fill(byId("accuracy"), make("h2", {}, "Accuracy"), make("p", {}, plain), exact && faint(exact), ...readers.map((each) => each && faint(each)));
  fill(byId("recent"), make("h2", {}, "Your last decisions"), !recent.length && faint("None yet."),
    ...recent.map((each) => make("p", {}, linkTo(each, each.title), make("small", {}, named(each.decided)))));
}
