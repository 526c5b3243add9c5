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
  add(words, "h2", "", pane.setting).title = pane.setting; // a narrow window cuts it short
  const figures = add(words, "p", "figures", `${counted(pane.leaves.length, "chunk")}${parents} · `);
  for (const [name, value] of [["smallest", size.min], ["median", size.p50], ["largest", size.max]]) {
    const figure = add(figures, "span", "unbroken"); // or a line could start with the comma
    leadTo(add(figure, "button", "", `${name} ${value}`), value, value);
    figure.append(name === "largest" ? ` ${pane.unit}\u00a0·` : ",");
    figures.append(" ");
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

// A chunk's first extent has its badge. A later one, such as a moved footnote, has a lesser one.
function badgeFor(pane, { n, start, isFirst }) {
  const badge = document.createElement("button");
  const label = pane.chunks[n].kind === "parent" ? `parent ${n}` : n;
  badge.className = isFirst ? "badge" : "badge continued";
  Object.assign(badge.dataset, { chunk: n, start, label: isFirst ? label : `…${label}` });
  badge.setAttribute("aria-label", isFirst ? nameOf(pane, n) : `More of ${nameOf(pane, n)}`);
  badge.tabIndex = -1;
  if (isFirst) pane.badges[n] = badge;
  return badge;
}

// Cuts each line into parts, within which the same chunks are open. Their blocks draw them later.
function drawSource(pane) {
  pane.element = add(byId("panes"), "pre", "source");
  pane.element.tabIndex = -1; // its chunk's badge is its one tab stop
  pane.element.style.setProperty("--digits", String(lineStarts.length).length);
  Object.assign(pane, { blocks: [], badges: [], parts: [] });
  const edges = [...new Set([lineStarts, shown.length, pane.own, pane.repeated, pane.dropped].flat(3))];
  edges.sort((a, b) => a - b);
  const extents = pane.own.flatMap((own, n) => own.map(([start, end], at) => ({ n, start, end, isFirst: !at })));
  extents.sort((a, b) => a.start - b.start);
  const ordinals = new Map(pane.leaves.map((n, ordinal) => [n, ordinal]));
  let open = [], next = 0, dropped = 0, block, line, lineNumber = 0;
  edges.forEach((start, position) => {
    const startsLine = start === lineStarts[lineNumber];
    // A line too long for one block goes on, without a number, where a chunk starts.
    if (startsLine || (start - line.start > BLOCK_CHARACTERS && extents[next]?.start === start)) {
      block = blockFor(pane, start);
      block.lines.push((line = { start, number: startsLine && ++lineNumber, pieces: [] }));
    }
    for (; extents[next]?.start === start; next++) {
      if (ordinals.has(extents[next].n)) open.push(extents[next]);
      line.pieces.push({ element: badgeFor(pane, extents[next]) });
    }
    if (start === shown.length) return;
    open = open.filter(({ end }) => end > start);
    while (pane.dropped[dropped]?.[1] <= start) dropped++;
    const chunk = open.at(-1)?.n;
    let shade = "";
    if (pane.dropped[dropped]?.[0] <= start) shade = "dropped";
    else if (open.length > 1 && pane.overlaps) shade = "overlap";
    else if (open.length) shade = ordinals.get(chunk) % 2 ? "odd" : "even";
    const part = { start, end: edges[position + 1], chunk, shade, block, element: null };
    line.pieces.push(part);
    pane.parts.push(part);
  });
  // What is in no chunk goes with the one that follows it.
  let following = pane.leaves.at(-1);
  for (const part of pane.parts.toReversed()) following = part.chunk ??= following;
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

// What is added before or after the body may share a line with it, as a cut row's first cell does.
function drawText(text, [before, after]) {
  byId("chunk-text").replaceChildren();
  let from = before.length, to = text.length - after.length; // the body, counted from the line's start
  for (const line of text.split(/(?<=\n)/)) {
    const element = add(byId("chunk-text"), "bdi");
    const pieces = [line.substring(0, from), line.substring(from, to), line.substring(to)];
    pieces.forEach((piece, n) => {
      if (piece.trim() || piece === line) add(element, "span", n === 1 ? "" : "added", piece);
      else element.append(piece);
    });
    from -= line.length;
    to -= line.length;
  }
}

// As text, like all of the document: nothing here can be followed or loaded.
function drawLinks(links) {
  byId("links").hidden = !links.length;
  byId("links-name").textContent = counted(links.length, "link");
  byId("chunk-links").replaceChildren();
  for (const [text, url, isImage] of links) {
    const item = add(byId("chunk-links"), "li");
    if (isImage) add(item, "span", "figures", "Image: ");
    add(item, "bdi", "", text);
    add(item, "code", "", url);
  }
}

function drawDetails(pane, n) {
  const { text, added, kind, size, lines, links, fields } = pane.chunks[n];
  byId("chunk-name").textContent = byId("chunk-name").title = nameOf(pane, n);
  byId("chunk-facts").textContent = `size ${sized(size, pane.unit)} · kind ${kind} · ${lines}`;
  drawText(text, added);
  byId("chunk-text").scrollLeft = 0;
  drawLinks(links);
  byId("chunk-fields").replaceChildren();
  for (const [name, value] of fields) {
    add(byId("chunk-fields"), "dt", "", name);
    add(byId("chunk-fields"), "dd", "", value);
  }
  byId("details").scrollTop = 0;
}
