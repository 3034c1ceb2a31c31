"use strict";

const MAIN = "#3c5f8c", PALE = "#b8c7db", INK = "#1c2026", GREY = "#c9ced6";
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#7f3c8d", "#8c6d31", "#222222"];
const BARS = 20, LINES = 5, MATRIX = 15, ROWS_AT_ONCE = 100;
// The places in a count, and in a patent.
const ESTIMATE = 0, LOW = 1, HIGH = 2, LISTED = 3;
const MEMBERS = 0, TITLE = 1, YEAR = 2, APPLICANTS = 3, LABELS = 4, POSSIBLE = 5, DECIDER = 6, ABSTRACT = 7;
const ORIGINS = 8, CITATIONS = 9, CHANGE = 10;
// The places in a member of a family.
const ID = 0, OFFICE = 1, STATUS = 2;
const ALIVE = ["alive", "granted", "pending"];

// `patents` pass the filters, which `filtered` names. Only the unfiltered counts have estimates.
let data, patents, filtered = "", totals, largest;
const estimated = () => data.estimated && !filtered;
const isNarrow = () => byId("largest").clientWidth < 600;
const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const size = (count) => count[ESTIMATE] ?? count[LISTED];
const onlyListed = (n = 0) => [null, null, null, n];
const idsOf = (patent) => patent[MEMBERS].map((each) => each[ID]);
const officesOf = (patent) => new Set(patent[MEMBERS].map((each) => each[OFFICE]));
const statusOf = (patent) => data.statuses.find((status) => patent[MEMBERS].some((each) => each[STATUS] === status));
const interval = (count) => (count[LOW] === null ? "" : `${number(count[LOW])} to ${number(count[HIGH])}`);

/** For each key, how many of the patents have it and `label`, or any label. The most come first. */
function tally(keysOf, label = null, among = patents) {
  const counts = new Map();
  for (const each of among) {
    const has = label === null ? each[LABELS].length > 0 : each[LABELS].includes(label);
    for (const key of keysOf(each)) {
      if (key === null) continue;
      const count = counts.get(key) ?? counts.set(key, [0, 0]).get(key);
      count[0] += has;
      count[1] += 1;
    }
  }
  const ranked = [...counts].sort(([x, a], [y, b]) => b[0] - a[0] || b[1] - a[1] || (x < y ? -1 : 1));
  return new Map(ranked.filter(([, [listed]]) => listed).map(([key, [listed]]) => [key, listed]));
}

/** A year's or an applicant's count: with its estimate where `group` has one. */
const countOf = (group, label, listed) => (estimated() && group?.counts[label]) || onlyListed(listed);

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

let listed = [], found = [], shown = 0;

/** Lists the patents that pass `filter`. With a `label`, those that have it, then those that may. */
function show(title, filter, label = null) {
  const some = patents.filter(filter);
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
  found = !words.length ? listed : listed.filter(([each]) => {
    const text = [...idsOf(each), each[TITLE], each[ABSTRACT], ...applicantsOf(each), deciderOf(each)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  shown = count;
  byId("rows").replaceChildren(...found.slice(0, count).map(([each, possible]) => patentRow(each, possible)));
  byId("more").hidden = found.length <= count;
}

const deciderOf = (patent) => ["", "Decided by a person", "Labelled by an LLM"][patent[DECIDER]];
const applicantsOf = (patent) => patent[APPLICANTS].map((each) => data.applicantNames[each]);

function labelsOf(patent) {
  const parents = new Set(patent[LABELS].map((each) => data.labels[each].parent));
  return patent[LABELS].filter((each) => !parents.has(each)).map((each) => data.labels[each].title);
}

/** A member's number, as a link to Espacenet if it is a publication's. */
function memberLink([id, , status]) {
  const publication = id.replace(/[\s,/-]/g, ""), text = status === "unknown" ? id : `${id} (${status})`;
  const href = `https://worldwide.espacenet.com/patent/search?q=pn%3D${publication}`;
  return /^[A-Z]{2}[A-Z]{0,2}\d{4,}([A-Z]\d?)?$/.test(publication) ? make("a", { href, target: "_blank", rel: "noreferrer" }, text) : text;
}

function patentRow(patent, possible) {
  const members = patent[MEMBERS];
  const facts = [
    possible && "Possible", patent[CHANGE], patent[CITATIONS] && `Cited ${number(patent[CITATIONS])} times`,
    members[0][ID] + (members.length > 1 ? ` and ${members.length - 1} more` : ""), patent[YEAR], applicantsOf(patent).join("; "),
    labelsOf(patent).join("; ") || "No label", deciderOf(patent),
  ];
  const summary = make("summary", {}, make(possible ? "i" : "b", {}, patent[TITLE] || "No text"),
    make("small", {}, facts.filter(Boolean).join(" · ")));
  return make("details", {}, summary, make("p", {}, patent[ABSTRACT] || "No abstract is included."),
    make("p", {}, ...members.flatMap((each) => [" · ", memberLink(each)]).slice(1)));
}

function saveList() {
  // A spreadsheet would run a cell that begins like a formula.
  const cell = (value) => `"${String(value ?? "").replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  const header = ["id", "family members", "title", data.basis, "applicants", "legal status", "citations", "listed under", "only possible", "note"];
  const rows = found.map(([each, possible]) => [
    idsOf(each)[0], idsOf(each).join("; "), each[TITLE], each[YEAR], applicantsOf(each).join("; "), statusOf(each),
    each[CITATIONS], labelsOf(each).join("; "), possible ? "yes" : "", deciderOf(each),
  ]);
  const text = [header, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  make("a", { href: URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })), download: "patents.csv" }).click();
}

const showLabel = (label) => show(data.labels[label].title, () => true, label);

/** `label` is null for any. */
function showGroup(name, filter, label) {
  if (label === null) show(name, (each) => filter(each) && each[LABELS].length);
  else show(`${name}: ${data.labels[label].title}`, filter, label);
}

const showApplicant = (at, label) => showGroup(data.applicantNames[at], (each) => each[APPLICANTS].includes(at), label);

// Charts

const wrapped = (text, most) => text.match(new RegExp(`.{1,${most}}(\\s|$)|.{${most}}`, "g")).map((each) => plain(each));

/** The chart carries its title and `basis`, so that it can stand alone once it is saved. */
function draw(id, basis, traces, layout, onClick, buttons = []) {
  const element = byId(id);
  Plotly.purge(element);
  element.replaceChildren();
  if (!traces.some((each) => each.x.length)) {
    element.append(make("p", { className: "note" }, "There is nothing to show here."));
    return null;
  }
  const axis = { automargin: true, fixedrange: true, gridcolor: "#eceef1", zeroline: false };
  const heading = `${document.title}: ${element.closest("section").querySelector("h2").textContent}`;
  const lines = [heading, `${basis}.${filtered && ` Only ${filtered}.`}`].flatMap((each) => wrapped(each, Math.max(30, Math.floor(element.clientWidth / 7.2))));
  Plotly.newPlot(element, traces, {
    title: { text: lines.join("<br>"), font: { size: 12, color: "#5d6673" }, x: 0.005, y: 1, yanchor: "top", pad: { t: 22 } },
    font: { family: "system-ui, sans-serif", size: isNarrow() ? 11 : 13, color: INK },
    margin: { t: 30 + 16 * lines.length, r: 20, b: 20, l: 20 },
    hovermode: "closest",
    hoverlabel: { bgcolor: "#fff", align: "left" },
    legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom" },
    ...layout,
    height: layout.height + 16 * lines.length,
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

/** What the figures are. Only the intervals of the whole file's totals rest on the fair sample. */
function basisOf(counts, isTotal = false) {
  if (counts.every((count) => count[ESTIMATE] === null)) return `Listed ${data.unit}`;
  return `Estimated ${data.unit}, with ${isTotal && data.sampled ? "95% intervals from a fair sample" : "the model's own 95% intervals"}`;
}

/** Rows of [name, count, key], as bars for the estimate with a mark for the number listed. */
function bars(id, rows, onClick, about = "") {
  const counts = rows.map(([, count]) => count), hasEstimates = counts.some((count) => count[ESTIMATE] !== null);
  const common = {
    y: rows.map((_, at) => at), customdata: rows.map(([, , key]) => key),
    hovertext: rows.map(([name, count]) => described(name, count)), hoverinfo: "text",
  };
  const ends = counts.map((count) => Math.max(count[HIGH] ?? 0, count[LISTED]));
  const traces = [{
    ...common, type: "bar", orientation: "h", x: counts.map(size),
    name: hasEstimates ? "Estimate" : "Listed", marker: { color: hasEstimates ? PALE : MAIN },
    error_x: {
      visible: hasEstimates, color: MAIN, thickness: 1.2, width: 3, symmetric: false,
      array: counts.map((count) => (count[HIGH] ?? size(count)) - size(count)),
      arrayminus: counts.map((count) => size(count) - (count[LOW] ?? size(count))),
    },
  }];
  if (hasEstimates) {
    const x = counts.map((count) => count[LISTED]);
    traces.push({ ...common, x, mode: "markers", name: "Listed", cliponaxis: false, marker: { color: INK, symbol: "diamond", size: 7 } });
  }
  const figure = (count) => number(size(count)) + (interval(count) && ` (${interval(count)})`);
  const annotations = counts.map((count, y) => ({ text: figure(count), x: ends[y], y, xanchor: "left", xshift: 4, showarrow: false }));
  draw(id, basisOf(counts, id === "largest") + about, traces, {
    height: 80 + 40 * hasEstimates + 26 * rows.length, showlegend: hasEstimates, bargap: 0.25, annotations,
    xaxis: { range: [0, Math.max(...ends) * (isNarrow() ? 1.3 + hasEstimates : 1.1 + 0.15 * hasEstimates)], visible: false },
    yaxis: { ...named(rows.map(([name]) => name), isNarrow() ? 22 : 60), range: [rows.length - 0.5, -0.5], showgrid: false },
  }, onClick);
}

/** The years that the filter leaves, with none skipped. */
function yearsShown() {
  const { from, to } = byId("filters").elements, first = Number(from.value) || data.years[0].year;
  return Array.from({ length: (Number(to.value) || data.years.at(-1).year) - first + 1 }, (_, at) => first + at);
}

function byYear(id, basis, traces, layout, onClick) {
  const x = yearsShown(), last = x.at(-1), first = data.years.find((each) => each.incomplete && each.year <= last);
  const shapes = !first ? [] : [{
    type: "rect", x0: first.year - 0.5, x1: last + 0.5, y0: 0, y1: 1, yref: "paper", layer: "below",
    fillcolor: "#eceef1", line: { width: 0 },
  }];
  const annotations = shapes.map(() => ({ text: "incomplete", x: last + 0.5, xanchor: "right", y: 1, yref: "paper", yanchor: "bottom", showarrow: false }));
  const dtick = Math.ceil(x.length / (byId(id).clientWidth / 60));
  draw(id, `${basis}, by ${data.basis}`, traces, {
    shapes, annotations, yaxis: { rangemode: "tozero" }, ...layout,
    xaxis: { range: [x[0] - 0.5, last + 0.5], tickformat: "d", dtick, showgrid: false },
  }, onClick);
}

const yearOf = (patent) => [patent[YEAR]];
const showYear = ([year, label]) => showGroup(String(year), (each) => each[YEAR] === year, label);

function filings() {
  const x = yearsShown(), counts = tally(yearOf), y = x.map((year) => counts.get(year) ?? 0);
  byYear("filings", basisOf([]), [{
    type: "bar", x, y, text: y.map((each) => (each ? number(each) : "")), textposition: "outside", cliponaxis: false, constraintext: "none",
    marker: { color: MAIN }, customdata: x.map((year) => [year, null]), hovertemplate: "%{x}: %{y}<extra></extra>",
  }], { height: 340 }, showYear);
}

function trend() {
  const choice = byId("year-label").value, x = yearsShown();
  const labels = choice === "largest" ? largest.slice(0, LINES) : [Number(choice)];
  const traces = labels.flatMap((label, at) => {
    const listed = tally(yearOf, label), color = COLOURS[at], { name } = data.labels[label];
    const counts = x.map((year) => countOf(data.years.find((each) => each.year === year), label, listed.get(year)));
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
    return labels.length === 1 && estimated() ? [band, line, marks] : [band, line];
  });
  byYear("trend", basisOf(labels.map((each) => totals[each])), traces, { height: 440, showlegend: true }, showYear);
}

const applicantsTally = (label) => tally((each) => each[APPLICANTS], label);

function leaders() {
  const choice = byId("applicant-label").value, label = choice === "any" ? null : Number(choice);
  const rows = [...applicantsTally(label)].slice(0, BARS)
    .map(([at, listed]) => [data.applicantNames[at], countOf(data.applicants[at], label, listed), at]);
  bars("leaders", rows, (at) => showApplicant(at, label), label === null ? "" : `, under ${data.labels[label].name}`);
}

/** Applicants down the side and `columns` across, with the numbers listed in the cells. */
function heatmap(applicants, columns, x, keysOf) {
  const own = new Map(applicants.map((at) => [at, []]));
  for (const each of patents) for (const at of each[APPLICANTS]) own.get(at)?.push(each);
  const counts = applicants.map((at) => tally(keysOf, null, own.get(at)));
  const cells = (value) => applicants.map((at, row) => columns.map((key) => value(counts[row].get(key) ?? 0, at, key)));
  const z = cells((count) => count), names = applicants.map((at) => data.applicantNames[at]);
  return [[{
    type: "heatmap", x: applicants.length ? x : [], y: applicants.map((_, at) => at), z, zmin: 0, zmax: Math.max(1, ...z.flat()), xgap: 2, ygap: 2,
    colorscale: [[0, "#f5f7fa"], [1, MAIN]], showscale: false, customdata: cells((_, at, key) => [at, key]),
    text: cells((count) => (count ? number(count) : "")), texttemplate: "%{text}", textfont: { size: 11 }, hoverinfo: "none",
  }], { ...named(names, 30), autorange: "reversed", showgrid: false }];
}

function overTime(applicants) {
  const x = yearsShown(), [traces, yaxis] = heatmap(applicants, x, x, yearOf);
  byYear("history", basisOf([]), traces, { height: 90 + 28 * applicants.length, yaxis },
    ([at, year]) => showGroup(`${data.applicantNames[at]}, ${year}`, (each) => each[APPLICANTS].includes(at) && each[YEAR] === year, null));
}

function matrix(applicants) {
  const labels = largest.slice(0, MATRIX);
  const [traces, yaxis] = heatmap(applicants, labels, labels.map((_, at) => at), (each) => each[LABELS]);
  const xaxis = { ...named(labels.map((each) => data.labels[each].name), 40), tickangle: -40, showgrid: false };
  draw("matrix", basisOf([]), traces, { height: 240 + 28 * applicants.length, xaxis, yaxis }, ([at, label]) => showApplicant(at, label));
}

function groups(id, keysOf) {
  const rows = [...tally(keysOf)].slice(0, MATRIX).map(([key, listed]) => [key, onlyListed(listed), key]);
  bars(id, rows, (key) => showGroup(key, (each) => [...keysOf(each)].includes(key), null));
}

function cited() {
  const some = patents.filter((each) => each[LABELS].length && each[CITATIONS]).sort((a, b) => b[CITATIONS] - a[CITATIONS]);
  byId("cited").replaceChildren(...some.slice(0, 10).map((each) => patentRow(each, false)));
}

function map() {
  const roots = data.outline.filter(([, depth]) => !depth).map(([label]) => label);
  const groups = (roots.length > 2 ? roots : data.brokenDown).slice(0, COLOURS.length), passed = new Set(patents);
  const traces = [...groups.map((each) => data.labels[each].name), "Other labels", "No label"].map((name, at) => ({
    name: plain(name, 39), mode: "markers", x: [], y: [], customdata: [], hovertext: [], hoverinfo: "text",
    marker: { size: data.map.length > 800 ? 5 : 8, opacity: 0.8, color: at < groups.length ? COLOURS[at] : at === groups.length ? "#98a0ab" : GREY,
      symbol: at > groups.length ? "circle-open" : "circle" },
  }));
  for (const [at, x, y] of data.map.filter(([at]) => passed.has(data.patents[at]))) {
    // Of several labels the smallest colours a patent, or the largest would hide all others.
    const patent = data.patents[at], own = groups.findLastIndex((each) => patent[LABELS].includes(each));
    const trace = traces[own >= 0 ? own : groups.length + !patent[LABELS].length];
    trace.x.push(x);
    trace.y.push(y);
    trace.customdata.push(at);
    trace.hovertext.push(plain(patent[TITLE], 110));
  }
  const showSome = (chosen) => show("From the map", (each) => chosen.has(each));
  const hidden = { visible: false, fixedrange: false };
  const annotations = data.regions.map(([x, y, text]) => ({ x, y, text: plain(text, 39), showarrow: false, bgcolor: "#ffffffd0", font: { size: 12, weight: 600 } }));
  draw("map", `${number(traces.reduce((sum, each) => sum + each.x.length, 0))} ${data.unit}, placed by their text`, traces.filter((each) => each.x.length), { height: 660, annotations, dragmode: "lasso", showlegend: true, xaxis: hidden, yaxis: hidden },
    (at) => showSome(new Set([data.patents[at]])), ["lasso2d", "zoom2d", "resetScale2d"],
  )?.on("plotly_selected", (event) => event?.points.length && showSome(new Set(event.points.map((each) => data.patents[each.customdata]))));
}

function outline() {
  const most = Math.max(1, ...totals.map((count) => count[HIGH] ?? size(count)));
  const span = (from, to) => make("i", { style: `left: ${100 * from / most}%; width: ${100 * (to - from) / most}%` });
  const parents = new Set(data.labels.map((each) => each.parent));
  const headings = ["Label", ...(estimated() ? ["Estimate", "95% interval"] : []), "Listed", ""];
  const rows = data.outline.map(([label, depth]) => {
    const { title } = data.labels[label], count = totals[label];
    const link = (text) => make("button", { className: "link", onclick: () => showLabel(label) }, text);
    const estimate = [link(count[ESTIMATE] === null ? "" : number(count[ESTIMATE])), interval(count)];
    const track = make("div", { className: "track" }, span(0, size(count)), span(count[LOW] ?? 0, count[HIGH] ?? 0));
    const cells = [...(estimated() ? estimate : []), link(number(count[LISTED])), track].map((each) => make("td", {}, each));
    const name = make("td", { style: `padding-left: ${0.3 + (isNarrow() ? 0.5 : 1.3) * depth}rem` }, title);
    return make("tr", { className: parents.has(label) ? "parent" : "" }, name, ...cells);
  });
  byId("outline").replaceChildren(make("thead", {}, make("tr", {}, ...headings.map((each) => make("th", {}, each)))), make("tbody", {}, ...rows));
}

const fill = (select, options) => select?.append(...options.map(([value, text = value]) => make("option", { value }, text)));

function chooser(id, first, redraw) {
  const brokenDown = new Set(data.brokenDown), labels = data.outline.filter(([label]) => brokenDown.has(label));
  fill(byId(id), [first, ...labels.map(([label, depth]) => [label, "\u2003".repeat(depth) + data.labels[label].title])]);
  byId(id)?.addEventListener("change", redraw);
}

/** A family passes if one member has both the office and the status, as with `--where`. */
function applyFilters() {
  const { from, to, office, status } = Object.fromEntries(new FormData(byId("filters")));
  const statuses = status === "alive" ? ALIVE : [status];
  const passes = (member) => (!office || member[OFFICE] === office) && (!status || statuses.includes(member[STATUS]));
  const isInYears = (year) => !(from || to) || (year && year >= (from || 0) && year <= (to || Infinity));
  patents = data.patents.filter((each) => isInYears(each[YEAR]) && each[MEMBERS].some(passes));
  filtered = [from && `from ${from}`, to && `up to ${to}`, office && `filed at ${office}`, status].filter(Boolean).join(", ");
  byId("filtered").hidden = !filtered;
  byId("filtered").textContent = `The charts below show only the ${number(patents.length)} ${data.unit} that are ${filtered}, ` +
    "as listed. The findings above speak of all.";
}

function drawAll() {
  applyFilters();
  const listed = tally((each) => each[LABELS]), applicants = [...applicantsTally(null).keys()].slice(0, MATRIX);
  totals = data.labels.map(({ count }, at) => (estimated() ? count : onlyListed(listed.get(at))));
  largest = filtered ? [...listed.keys()] : data.brokenDown;
  const charts = {
    filings, trend, leaders, cited, map, outline,
    largest: () => bars("largest", largest.slice(0, BARS).map((each) => [data.labels[each].name, totals[each], each]), showLabel),
    history: () => overTime(applicants),
    matrix: () => matrix(applicants),
    origins: () => groups("origins", (each) => each[ORIGINS]),
    offices: () => groups("offices", officesOf),
    statuses: () => groups("statuses", (each) => [statusOf(each)]),
  };
  for (const [id, chart] of Object.entries(charts)) if (byId(id)) chart();
}

async function start() {
  const bytes = atob(byId("data").textContent), packed = new Uint8Array(bytes.length);
  for (let at = 0; at < bytes.length; at++) packed[at] = bytes.charCodeAt(at);
  data = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  byId("everything").onclick = () => show(filtered ? `The ${data.unit} that are ${filtered}` : `All ${data.unit}`, () => true);
  byId("changed")?.addEventListener("click", () => show("Changed since the last delivery", (each) => each[CHANGE]));
  byId("search").oninput = () => fillList(ROWS_AT_ONCE);
  byId("more").onclick = () => fillList(shown + ROWS_AT_ONCE);
  byId("save").onclick = saveList;
  const { from, to, office, status } = byId("filters").elements, any = ["", "any"];
  const offices = new Set(data.patents.flatMap((each) => [...officesOf(each)]).filter(Boolean));
  for (const select of [from, to]) fill(select, [any, ...data.years.map((each) => [each.year])]);
  fill(office, [any, ...[...offices].sort().map((each) => [each])]);
  fill(status, [any, ["alive", "alive: granted or pending"], ["granted"], ["pending"], ["dead"], ["unknown"]]);
  byId("filters").onchange = drawAll;
  chooser("year-label", ["largest", "The largest labels"], trend);
  chooser("applicant-label", ["any", "Any label"], leaders);
  drawAll();
  document.body.dataset.ready = "yes";
}

start();
