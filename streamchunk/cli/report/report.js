"use strict";
// The document's text only ever becomes text nodes, never markup.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

// One character for one, so that positions hold.
const shown = data.source.replace(/\r(?!\n)/g, "\n");
const shorten = (text) =>
  text.replace(/(;base64,)[A-Za-z0-9+/=]{256,}/g, (all, mark) => `${mark}[${all.length - 8} characters left out]`);

function drawSummary(pane, section) {
  const { chunks, size, characters, histogram } = pane.summary;
  const share = (part) => `${((100 * part) / Math.max(1, characters.text)).toFixed(1)}%`;
  const summary = add(section, "div", "summary");
  const words = add(summary, "div");
  add(words, "h2", "", pane.setting);
  add(words, "p", "figures", `${chunks} chunks · median ${size.p50}, largest ${size.max} ${pane.unit} · ` +
    `overlap ${share(characters.overlap)} · prefixes ${share(characters.prefix)}`);
  const figure = add(summary, "div");
  const bars = add(figure, "div", "histogram");
  const tallest = Math.max(1, ...histogram.map((bin) => bin.chunks));
  for (const bin of histogram) {
    const bar = add(bars, "div");
    bar.style.height = `${(100 * bin.chunks) / tallest}%`;
    bar.title = `${bin.from} to ${bin.to} ${pane.unit}: ${bin.chunks}`;
  }
  bars.setAttribute("role", "img");
  bars.setAttribute("aria-label", "Chunk sizes. " + [...bars.children].map((bar) => bar.title).join("; "));
  const axis = add(figure, "div", "axis");
  for (const label of ["1", pane.unit, histogram.at(-1)?.to ?? ""]) add(axis, "span", "", label);
}

function drawSource(pane, section) {
  pane.element = add(section, "pre", "source");
  pane.badges = [];
  pane.parts = pane.chunks.map(() => []);
  const edges = [...new Set([0, shown.length, ...pane.spans.flat()])].sort((a, b) => a - b);
  const byStart = pane.chunks.map((_, n) => n).sort((a, b) => pane.spans[a][0] - pane.spans[b][0]);
  let open = [], next = 0;
  edges.slice(0, -1).forEach((edge, position) => {
    open = open.filter((n) => pane.spans[n][1] > edge);
    while (next < byStart.length && pane.spans[byStart[next]][0] === edge) {
      const n = byStart[next++];
      open.push(n);
      const badge = (pane.badges[n] = add(pane.element, "button", "badge"));
      badge.dataset.label = pane.chunks[n].kind === "parent" ? `parent ${n}` : n;
      badge.setAttribute("aria-label", `Chunk ${n}`);
      badge.tabIndex = n === 0 ? 0 : -1; // one tab stop for each pane; the keys do the rest
      badge.onclick = () => select(pane, n);
      badge.onfocus = () => { if (current.pane !== pane) select(pane, n); };
    }
    const text = shorten(shown.slice(edge, edges[position + 1]));
    const leaves = open.filter((n) => pane.chunks[n].kind !== "parent");
    if (!leaves.length) return void pane.element.append(text);
    const last = leaves.at(-1);
    const part = add(pane.element, "span", leaves.length > 1 ? "overlap" : last % 2 ? "odd" : "even", text);
    part.onclick = () => select(pane, last, false);
    for (const n of open) pane.parts[n].push(part);
  });
}

let current = { pane: null, n: -1 };

function select(pane, n, scroll = true) {
  const mark = (on) => {
    current.pane?.parts[current.n].forEach((part) => part.classList.toggle("selected", on));
    current.pane?.badges[current.n].setAttribute("aria-pressed", on);
  };
  mark(false);
  current = { pane, n };
  mark(true);
  pane.badges.forEach((badge, other) => (badge.tabIndex = other === n ? 0 : -1));
  pane.badges[n].focus({ preventScroll: true });

  const { text, body, ...fields } = pane.chunks[n];
  byId("chunk-name").textContent = `Chunk ${n}: text to embed`;
  byId("chunk-text").textContent = text;
  byId("chunk-fields").replaceChildren();
  for (const [name, value] of Object.entries(fields)) {
    add(byId("chunk-fields"), "dt", "", name);
    add(byId("chunk-fields"), "dd", "", typeof value === "string" ? value : JSON.stringify(value));
  }
  for (const other of data.panes) {
    if (other === pane && !scroll) continue;
    const twin = other === pane ? n : other.spans.findIndex(([, end]) => end > pane.spans[n][0]);
    if (twin >= 0) other.element.scrollTop = other.badges[twin].offsetTop - 80;
  }
}

function drawOutline(pane) {
  let previous = { headings: [] };
  pane.chunks.forEach((chunk, n) => {
    let shared = chunk.headings.findIndex((title, depth) => title !== previous.headings[depth]);
    const isTwin = chunk.headings.length === previous.headings.length && chunk.anchor !== previous.anchor;
    if (shared < 0) shared = chunk.headings.length - (isTwin ? 1 : 0);
    chunk.headings.forEach((title, depth) => {
      if (depth < shared) return;
      const item = add(byId("outline"), "li");
      item.style.paddingLeft = `${depth * 0.8}rem`;
      add(item, "button", "", title).onclick = () => select(pane, n);
    });
    previous = chunk;
  });
}

document.addEventListener("keydown", (event) => {
  const step = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  const pane = current.pane ?? data.panes[0];
  event.preventDefault();
  if (pane.chunks[current.n + step]) select(pane, current.n + step);
});

document.title = `${data.name} · streamchunk`;
byId("name").textContent = data.name;
for (const pane of data.panes) {
  const section = add(byId("panes"), "section", "pane");
  drawSummary(pane, section);
  drawSource(pane, section);
}
drawOutline(data.panes.find((pane) => pane.chunks.some((chunk) => chunk.headings.length)) ?? data.panes[0]);
