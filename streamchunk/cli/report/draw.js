"use strict";
// Makes the page's elements. The document's text only ever becomes text nodes, never markup.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const sized = (size, unit) => counted(size, unit.slice(0, -1));
const nameOf = (pane, n) => `${pane.chunks[n].kind === "parent" ? "Parent" : "Chunk"} ${n} of ${pane.setting}`;

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  if (text) element.textContent = text;
  return element;
}

// One character for one, so that positions hold.
const shown = data.source.replace(/\r(?!\n)/g, "\n");
const lineStarts = [0, ...Array.from(shown.matchAll(/\n(?!$)/g), (found) => found.index + 1)];
const shorten = (text) =>
  text.replace(/(;base64,)[A-Za-z0-9+/=]{256,}/g, (all, mark) => `${mark}[${all.length - 8} characters left out]`);

// `visit` gets the numbers of the chunks that a figure or a bar stands for.
function drawSummary(pane, visit) {
  const { kinds, size, characters, histogram } = pane.summary;
  const parents = kinds.parent ? ` and ${counted(kinds.parent, "parent")}` : "";
  const share = (part) => `${((100 * part) / Math.max(1, characters.text)).toFixed(1)}%`;
  const leadTo = (button, from, to) => {
    const numbers = pane.leaves.filter((n) => from <= pane.chunks[n].size && pane.chunks[n].size <= to);
    button.disabled = !numbers.length;
    button.onclick = () => visit(numbers);
  };
  pane.header = add(byId("panes"), "div", "summary");
  const words = add(pane.header, "div");
  add(words, "h2", "", pane.setting);
  const figures = add(words, "p", "figures", `${counted(pane.leaves.length, "chunk")}${parents} · `);
  for (const [name, value] of [["smallest", size.min], ["median", size.p50], ["largest", size.max]]) {
    leadTo(add(figures, "button", "", `${name} ${value}`), value, value);
    figures.append(name === "largest" ? ` ${pane.unit}\u00a0· ` : ", ");
  }
  figures.append(`overlap\u00a0${share(characters.overlap)}\u00a0· prefixes\u00a0${share(characters.prefix)}`);

  const figure = add(pane.header, "div");
  const bars = add(figure, "div", "histogram");
  const tallest = Math.max(1, ...histogram.map((bin) => bin.chunks));
  for (const bin of histogram) {
    const bar = add(bars, "button");
    add(bar, "span").style.height = `${(100 * bin.chunks) / tallest}%`;
    bar.title = `${bin.from} to ${bin.to} ${pane.unit}: ${counted(bin.chunks, "chunk")}`;
    leadTo(bar, bin.from > 1 ? bin.from : 0, bin.to);
  }
  const axis = add(figure, "div", "axis");
  for (const label of ["1", pane.unit, histogram.at(-1)?.to ?? ""]) add(axis, "span", "", label);
}

// Cuts each line into parts, within which the same chunks are open. Their blocks draw them later.
function drawSource(pane) {
  pane.element = add(byId("panes"), "pre", "source");
  pane.element.tabIndex = -1; // its chunk's badge is its one tab stop
  pane.element.style.setProperty("--digits", String(lineStarts.length).length);
  Object.assign(pane, { blocks: [], badges: [], parts: [], partsOf: pane.chunks.map(() => []) });
  const edges = [...new Set([...lineStarts, shown.length, ...pane.spans.flat(), ...pane.dropped.flat()])];
  edges.sort((a, b) => a - b);
  const byStart = pane.chunks.map((_, n) => n).sort((a, b) => pane.spans[a][0] - pane.spans[b][0]);
  const ordinals = new Map(pane.leaves.map((n, ordinal) => [n, ordinal]));
  let open = [], next = 0, dropped = 0, block, line, lineNumber = 0;
  edges.forEach((start, position) => {
    const startsLine = start === lineStarts[lineNumber];
    // A line too long for one block goes on, without a number, where a chunk starts.
    if (startsLine || (start - line.start > BLOCK_CHARACTERS && pane.spans[byStart[next]]?.[0] === start)) {
      block = blockFor(pane, start);
      block.lines.push((line = { start, number: startsLine && ++lineNumber, pieces: [] }));
    }
    while (next < byStart.length && pane.spans[byStart[next]][0] === start) {
      const n = byStart[next++];
      open.push(n);
      const badge = (pane.badges[n] = document.createElement("button"));
      line.pieces.push({ element: badge });
      badge.className = "badge";
      badge.dataset.label = pane.chunks[n].kind === "parent" ? `parent ${n}` : n;
      badge.setAttribute("aria-label", nameOf(pane, n));
      badge.tabIndex = -1;
    }
    if (start === shown.length) return;
    open = open.filter((n) => pane.spans[n][1] > start);
    while (pane.dropped[dropped]?.[1] <= start) dropped++;
    const leaves = open.filter((n) => ordinals.has(n));
    let shade = ordinals.get(leaves.at(-1)) % 2 ? "odd" : "even";
    if (leaves.length !== 1) shade = leaves.length ? (pane.overlaps ? "overlap" : shade) : "";
    if (pane.dropped[dropped]?.[0] <= start) shade = "dropped";
    const part = { start, end: edges[position + 1], shade, block, element: null };
    line.pieces.push(part);
    pane.parts.push(part);
    for (const n of open) pane.partsOf[n].push(part);
  });
  guessHeights(pane);
}

function drawBlock(block) {
  if (block.element.firstChild) return;
  for (const { number, pieces } of block.lines) {
    const line = add(block.element, "span", "line");
    line.dir = "auto";
    if (number) line.setAttribute("data-number", number);
    for (const piece of pieces) {
      if (piece.element) line.append(piece.element);
      else piece.element = add(line, "span", piece.shade, shorten(shown.slice(piece.start, piece.end)));
    }
  }
}

function drawDetails(pane, n) {
  const { text, added: [above, below], kind, size, lines, fields } = pane.chunks[n];
  byId("chunk-name").textContent = nameOf(pane, n);
  byId("chunk-facts").textContent = `size ${sized(size, pane.unit)} · kind ${kind} · ${lines}`;
  byId("chunk-text").replaceChildren();
  text.split(/(?<=\n)/).forEach((line, number, all) => {
    const isAdded = number < above || number >= all.length - below;
    add(byId("chunk-text"), "span", isAdded ? "added" : "", line).dir = "auto";
  });
  byId("chunk-text").scrollLeft = 0;
  byId("chunk-fields").replaceChildren();
  for (const [name, value] of fields) {
    add(byId("chunk-fields"), "dt", "", name);
    add(byId("chunk-fields"), "dd", "", value);
  }
  byId("details").scrollTop = 0;
}
