"use strict";

const MAIN = "#3c5f8c", PALE = "#b8c7db", INK = "#1c2026", GREY = "#c9ced6";
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#7f3c8d", "#8c6d31", "#222222"];
const BARS = 20, LINES = 5, MATRIX = 15, ROWS_AT_ONCE = 100;
// The places in a count, and in a patent.
const ESTIMATE = 0, LOW = 1, HIGH = 2, LISTED = 3;
const ID = 0, TITLE = 1, YEAR = 2, APPLICANTS = 3, LABELS = 4, POSSIBLE = 5, BY_PERSON = 6, ABSTRACT = 7;
const OTHER_IDS = 8;

let data, leaves;
const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const size = (count) => count[ESTIMATE] ?? count[LISTED];
const countOf = (group, label) => group.counts[label] ?? (data.estimated ? [0, null, null, 0] : [null, null, null, 0]);
const interval = (count) => (count[LOW] === null ? "" : `${number(count[LOW])} to ${number(count[HIGH])}`);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Plotly reads some HTML in any text, and a name may hold anything.
function plain(text, most = 200) {
  // Long names of labels often differ only at their ends.
  const end = most < 40 ? "" : text.slice(-most / 2);
  const short = text.length > most ? `${text.slice(0, most - end.length - 1)}…${end}` : text;
  return short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function described(name, count) {
  const range = interval(count) && ` (${interval(count)})`;
  const estimate = count[ESTIMATE] === null ? "" : `Estimate ${number(count[ESTIMATE])}${range}, `;
  return `${plain(name, 120)}<br>${estimate}listed ${number(count[LISTED])}`;
}

// The list of patents

let listed = [], shown = 0;

/** Lists the patents that pass `filter`. With a `label`, those that have it, then those that may. */
function show(title, filter, label = null) {
  const some = data.patents.filter(filter);
  const having = label === null ? some : some.filter((each) => each[LABELS].includes(label));
  const possible = label === null ? [] : some.filter((each) => each[POSSIBLE].includes(label));
  listed = [...having.map((each) => [each, false]), ...possible.map((each) => [each, true])];
  byId("list-title").textContent = title;
  byId("list-count").textContent = `Listed: ${number(having.length)}.` +
    (possible.length ? ` After them come ${number(possible.length)} that may have this label too.` : "");
  byId("search").value = "";
  fillList(ROWS_AT_ONCE);
  byId("list").showModal();
  byId("list").scrollTop = 0;
}

function fillList(count) {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = !words.length ? listed : listed.filter(([each]) => {
    const text = [each[ID], ...each[OTHER_IDS], each[TITLE], each[ABSTRACT], ...applicantsOf(each)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  shown = count;
  byId("rows").replaceChildren(...found.slice(0, count).map(([each, possible]) => patentRow(each, possible)));
  byId("more").hidden = found.length <= count;
}

const applicantsOf = (patent) => patent[APPLICANTS].map((each) => data.applicantNames[each]);

function patentRow(patent, possible) {
  const parents = new Set(patent[LABELS].map((each) => data.labels[each].parent));
  const labels = patent[LABELS].filter((each) => !parents.has(each)).map((each) => data.labels[each].name);
  const facts = [
    possible && "Possible", patent[ID], patent[YEAR], applicantsOf(patent).join("; "),
    labels.join("; ") || "No label", patent[BY_PERSON] && "Decided by a person",
  ];
  const summary = make("summary", {}, make(possible ? "i" : "b", {}, patent[TITLE] || "No text"),
    make("small", {}, facts.filter(Boolean).join(" · ")));
  return make("details", {}, summary, make("p", {}, patent[ABSTRACT] || "No abstract is included."));
}

const showLabel = (label) => show(data.labels[label].title, () => true, label);

/** `label` is null for any. */
function showGroup(name, filter, label) {
  if (label === null) show(name, (each) => filter(each) && each[LABELS].length);
  else show(`${name}: ${data.labels[label].title}`, filter, label);
}

const showApplicant = (at, label) => showGroup(data.applicantNames[at], (each) => each[APPLICANTS].includes(at), label);

// Charts

function draw(id, traces, layout, onClick, buttons = []) {
  const element = byId(id);
  Plotly.purge(element);
  element.replaceChildren();
  if (!traces.some((each) => each.x.length)) {
    element.append(make("p", { className: "note" }, "There is nothing to show here."));
    return null;
  }
  const axis = { automargin: true, fixedrange: true, gridcolor: "#eceef1", zeroline: false };
  Plotly.newPlot(element, traces, {
    font: { family: "system-ui, sans-serif", size: 13, color: INK },
    margin: { t: 30, r: 20, b: 20, l: 20 },
    hovermode: "closest",
    hoverlabel: { bgcolor: "#fff", align: "left" },
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom" },
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  }, {
    responsive: true, displaylogo: false, displayModeBar: true, modeBarButtons: [["toImage", ...buttons]],
    toImageButtonOptions: { filename: id, scale: 2, width: null, height: null },
  });
  element.on("plotly_click", (event) => onClick(event.points[0].customdata));
  return element;
}

const named = (names, most) => ({ tickvals: names.map((_, at) => at), ticktext: names.map((each) => plain(each, most)), ticklabelstandoff: 6 });

/** Rows of [name, count, key], as bars for the estimate with a mark for the number listed. */
function bars(id, rows, onClick) {
  const estimated = rows.some(([, count]) => count[ESTIMATE] !== null);
  const common = {
    y: rows.map((_, at) => at), customdata: rows.map(([, , key]) => key),
    hovertext: rows.map(([name, count]) => described(name, count)), hoverinfo: "text",
  };
  const traces = [{
    ...common, type: "bar", orientation: "h", x: rows.map(([, count]) => size(count)),
    name: estimated ? "Estimate, with its 95% interval" : "Listed", marker: { color: estimated ? PALE : MAIN },
    error_x: {
      visible: estimated, color: MAIN, thickness: 1.2, width: 3, symmetric: false,
      array: rows.map(([, count]) => (count[HIGH] ?? size(count)) - size(count)),
      arrayminus: rows.map(([, count]) => size(count) - (count[LOW] ?? size(count))),
    },
  }];
  if (estimated) {
    const x = rows.map(([, count]) => count[LISTED]);
    traces.push({ ...common, x, mode: "markers", name: "Listed", cliponaxis: false, marker: { color: INK, symbol: "diamond", size: 7 } });
  }
  draw(id, traces, {
    height: 130 + 26 * rows.length, showlegend: true, bargap: 0.25,
    xaxis: { title: { text: data.unit }, rangemode: "tozero" },
    yaxis: { ...named(rows.map(([name]) => name), 60), range: [rows.length - 0.5, -0.5], showgrid: false },
  }, onClick);
}

function trend(choice) {
  const from = data.years[0].year, x = Array.from({ length: data.years.at(-1).year - from + 1 }, (_, at) => from + at);
  const years = x.map((year) => data.years.find((each) => each.year === year) ?? { year, total: 0, listed: 0, counts: {} });
  const labels = choice === "largest" ? leaves.slice(0, LINES) : choice === "any" ? [] : [Number(choice)];
  const traces = labels.flatMap((label, at) => {
    const counts = years.map((each) => countOf(each, label)), color = COLOURS[at], { name } = data.labels[label];
    const common = {
      x, customdata: x.map((year) => [year, label]), hoverinfo: "text", legendgroup: String(label),
      hovertext: counts.map((count, n) => described(`${x[n]}: ${name}`, count)),
    };
    const ends = (place) => counts.map((count) => count[place] ?? size(count));
    const band = {
      x: [...x, ...x.toReversed()], y: [...ends(HIGH), ...ends(LOW).reverse()], fill: "toself", mode: "none",
      fillcolor: `${color}1c`, hoverinfo: "skip", showlegend: false, legendgroup: String(label),
    };
    const line = { ...common, y: counts.map(size), name: plain(name, 50), mode: "lines+markers", line: { color } };
    const marks = { ...common, y: ends(LISTED), name: "Listed", mode: "markers", marker: { color: INK, symbol: "diamond" } };
    return labels.length === 1 && data.estimated ? [band, line, marks] : [band, line];
  });
  if (choice === "any") {
    traces.push({
      type: "bar", x, y: years.map((each) => each.listed), name: "Listed under any label", marker: { color: MAIN },
      customdata: x.map((year) => [year, null]), hoverinfo: "text",
      hovertext: years.map((each) => `${each.year}: ${number(each.listed)} listed, of ${number(each.total)} in the file`),
    });
  }
  const first = years.find((each) => each.incomplete), last = x.at(-1);
  const shapes = !first ? [] : [{
    type: "rect", x0: first.year - 0.5, x1: last + 0.5, y0: 0, y1: 1, yref: "paper", layer: "below",
    fillcolor: "#eceef1", line: { width: 0 },
  }];
  const annotations = shapes.map(() => ({ text: "incomplete", x: last + 0.5, xanchor: "right", y: 1, yref: "paper", yanchor: "top", showarrow: false }));
  draw("trend", traces, {
    height: 440, showlegend: true, shapes, annotations,
    xaxis: { range: [x[0] - 0.5, last + 0.5], tickformat: "d", dtick: Math.ceil((last - x[0] + 1) / 16), showgrid: false },
    yaxis: { title: { text: data.unit + (data.estimated && labels.length ? ", estimated" : ", listed") }, rangemode: "tozero" },
  }, ([year, label]) => showGroup(String(year), (each) => each[YEAR] === year, label));
}

function leaders(choice) {
  const label = choice === "any" ? null : Number(choice);
  const rows = data.applicants
    .map((each, at) => [data.applicantNames[at], label === null ? [null, null, null, each.listed] : countOf(each, label), at])
    .filter(([, count]) => size(count) || count[LISTED])
    .sort((a, b) => size(b[1]) - size(a[1]));
  bars("leaders", rows.slice(0, BARS), (at) => showApplicant(at, label));
}

function matrix() {
  const applicants = data.applicants.slice(0, MATRIX), names = data.applicantNames.slice(0, MATRIX);
  const held = (label) => applicants.reduce((sum, each) => sum + size(countOf(each, label)), 0);
  const labels = leaves.filter(held).sort((a, b) => held(b) - held(a)).slice(0, MATRIX);
  const cells = (value) => labels.map((label) => applicants.map((each, at) => value(countOf(each, label), label, at)));
  const both = (count) => (data.estimated ? `${size(count)} (${count[LISTED]})` : String(size(count)));
  draw("matrix", [{
    type: "heatmap", x: labels.length ? names.map((_, at) => at) : [], y: labels.map((_, at) => at), z: cells(size), zmin: 0, zmax: Math.max(1, ...cells(size).flat()), xgap: 2, ygap: 2,
    colorscale: [[0, "#f5f7fa"], [1, MAIN]], showscale: false, customdata: cells((_, label, at) => [at, label]),
    text: cells((count) => (size(count) || count[LISTED] ? both(count) : "")), texttemplate: "%{text}", textfont: { size: 10 },
    hovertext: cells((count, label, at) => described(`${names[at]}: ${data.labels[label].name}`, count)), hoverinfo: "text",
  }], {
    height: 220 + 30 * labels.length,
    title: { text: data.estimated ? "Estimate (listed)" : "Listed", x: 0, font: { size: 13 } },
    xaxis: { ...named(names, 28), tickangle: -40, showgrid: false },
    yaxis: { ...named(labels.map((each) => data.labels[each].name), 40), autorange: "reversed", showgrid: false },
  }, ([at, label]) => showApplicant(at, label));
}

function map() {
  const roots = data.outline.filter(([, depth]) => !depth).map(([label]) => label);
  const groups = (roots.length > 2 ? roots : leaves).slice(0, COLOURS.length);
  const traces = [...groups.map((each) => data.labels[each].name), "Other labels", "No label"].map((name, at) => ({
    name: plain(name, 39), mode: "markers", x: [], y: [], customdata: [], hovertext: [], hoverinfo: "text",
    marker: { size: data.map.length > 800 ? 5 : 8, opacity: 0.8, color: at < groups.length ? COLOURS[at] : at === groups.length ? "#98a0ab" : GREY,
      symbol: at > groups.length ? "circle-open" : "circle" },
  }));
  for (const [at, x, y] of data.map) {
    // Of several labels the smallest colours a patent, or the largest would hide all others.
    const patent = data.patents[at], own = groups.findLastIndex((each) => patent[LABELS].includes(each));
    const trace = traces[own >= 0 ? own : groups.length + !patent[LABELS].length];
    trace.x.push(x);
    trace.y.push(y);
    trace.customdata.push(at);
    trace.hovertext.push(plain(patent[TITLE], 110));
  }
  const showSome = (chosen) => show("From the map", (_, at) => chosen.has(at));
  const hidden = { visible: false, fixedrange: false };
  draw("map", traces.filter((each) => each.x.length), { height: 660, dragmode: "lasso", showlegend: true, xaxis: hidden, yaxis: hidden },
    (at) => showSome(new Set([at])), ["lasso2d", "zoom2d", "resetScale2d"],
  )?.on("plotly_selected", (event) => event?.points.length && showSome(new Set(event.points.map((each) => each.customdata))));
}

function outline() {
  const most = Math.max(1, ...data.labels.map(({ count }) => count[HIGH] ?? size(count)));
  const span = (from, to) => make("i", { style: `left: ${100 * from / most}%; width: ${100 * (to - from) / most}%` });
  const parents = new Set(data.labels.map((each) => each.parent));
  const headings = ["Label", ...(data.estimated ? ["Estimate", "95% interval"] : []), "Listed", ""];
  const rows = data.outline.map(([label, depth]) => {
    const { title, note, count } = data.labels[label];
    const link = (text) => make("button", { className: "link", onclick: () => showLabel(label) }, text);
    const estimate = [link(count[ESTIMATE] === null ? "" : number(count[ESTIMATE])), interval(count)];
    const track = make("div", { className: "track" }, span(0, size(count)), span(count[LOW] ?? 0, count[HIGH] ?? 0));
    const cells = [...(data.estimated ? estimate : []), link(number(count[LISTED])), track].map((each) => make("td", {}, each));
    const name = make("td", { title: note, style: `padding-left: ${0.5 + 1.3 * depth}rem` }, title);
    return make("tr", { className: parents.has(label) ? "parent" : "" }, name, ...cells);
  });
  byId("outline").append(make("thead", {}, make("tr", {}, ...headings.map((each) => make("th", {}, each)))), make("tbody", {}, ...rows));
}

function chooser(id, first, redraw) {
  const select = byId(id), brokenDown = new Set(data.brokenDown);
  if (!select) return;
  const labels = data.outline.filter(([label]) => brokenDown.has(label));
  const options = labels.map(([label, depth]) => [label, "\u2003".repeat(depth) + data.labels[label].title]);
  const general = data.labels.length > 1 || !options.length ? first : [];
  select.append(...[...general, ...options].map(([value, text]) => make("option", { value }, text)));
  select.onchange = () => redraw(select.value);
  redraw(select.value);
}

async function start() {
  const packed = Uint8Array.from(atob(byId("data").textContent), (each) => each.charCodeAt(0));
  data = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const parents = new Set(data.labels.map((each) => each.parent));
  leaves = data.brokenDown.filter((each) => !parents.has(each));
  byId("everything").onclick = () => show(`All ${data.unit}`, () => true);
  byId("search").oninput = () => fillList(ROWS_AT_ONCE);
  byId("more").onclick = () => fillList(shown + ROWS_AT_ONCE);
  bars("largest", leaves.slice(0, BARS).map((each) => [data.labels[each].name, data.labels[each].count, each]), showLabel);
  chooser("year-label", [["largest", "The largest labels"], ["any", "Any label"]], trend);
  chooser("applicant-label", [["any", "Any label"]], leaders);
  if (byId("matrix")) matrix();
  map();
  outline();
  document.body.dataset.ready = "yes";
}

start();
