// The reader has one place in the document. Both columns, the outline and the keys follow it.
let place = 0;
let current = { pane: data.panes[0], n: -1 }; // the column in use, and its chunk in the details
let chosen = current; // differs while Tab only passes through the other column
let hasDrifted = false; // the reader has scrolled away from the current chunk
const memory = `streamchunk ${data.sourceHash}`; // another document may get this report's name

// Not its number, which another chunk has once the report is made with other options.
const identity = (pane, n) => `${pane.chunks[n].uuid} ${pane.own[n]}`;

const startOf = (pane, n) => pane.own[n][0][0];
const chunkAt = (pane, position) => pane.parts[partNumberAt(pane, position)]?.chunk ?? -1;

function setPlace(position) {
  place = position;
  for (const pane of data.panes) {
    const isMine = pane === chosen.pane && chosen.n >= 0 && !hasDrifted;
    if (pane.stop) pane.stop.tabIndex = -1;
    const n = isMine ? chosen.n : chunkAt(pane, place);
    if (n >= 0) wakeAt(pane, startOf(pane, n)); // so that its badge can take the focus
    pane.stop = pane.badges[n] ?? pane.element;
    pane.stop.tabIndex = 0;
  }
  markHeadingAt(place);
  const { pane, n } = chosen;
  const state = {
    place,
    hasDrifted,
    setting: pane.setting,
    column: data.panes.indexOf(pane),
    chunk: n >= 0 ? identity(pane, n) : null,
    depth: depthOf(pane, place),
    wraps: byId("wrap").checked,
  };
  try {
    sessionStorage.setItem(memory, JSON.stringify(state));
  } catch {} // where storage is off, only a reload suffers
}

function show(pane, n) {
  const mark = (on) => {
    const extents = current.n < 0 ? [] : [...current.pane.own[current.n], ...current.pane.repeated[current.n]];
    for (const part of extents.flatMap((extent) => partsWithin(current.pane, extent))) {
      drawBlock(part.block);
      part.element.classList.toggle("selected", on);
    }
    current.pane.badges[current.n]?.setAttribute("aria-pressed", on);
    current.pane.header.setAttribute("aria-current", on);
  };
  mark(false);
  current = { pane, n };
  mark(true);
  if (n >= 0) drawDetails(pane, n);
}

function choose(pane, n, position = startOf(pane, n), { scroll = true, toTop = false, focus = true } = {}) {
  show(pane, n);
  [chosen, hasDrifted] = [current, false];
  if (scroll) reveal(pane, position, toTop);
  else align(pane, position);
  setPlace(position);
  if (focus) pane.badges[n]?.focus({ preventScroll: true });
}

function followScrolling() {
  const pane = data.panes.find((each) => Math.abs(each.element.scrollTop - each.scrolled) >= 1);
  if (!pane) return;
  wakeNearView(pane);
  const top = firstInView(pane);
  hasDrifted ||= !isInView(pane, place);
  align(pane, top);
  setPlace(hasDrifted ? top : place);
}

function step(by) {
  followScrolling();
  const { pane, n } = current;
  if (n >= 0 && !hasDrifted) return pane.chunks[n + by] ? choose(pane, n + by) : choose(pane, n);
  const starting = pane.chunks.findIndex((_, each) => startOf(pane, each) >= place);
  if (starting >= 0 && isInView(pane, startOf(pane, starting))) choose(pane, starting);
  else if (pane.chunks.length) choose(pane, chunkAt(pane, place), place);
}

function listenTo(pane) {
  pane.scrolled = 0;
  pane.element.onscroll = () => {
    followScrolling();
    if (pane.sideways === pane.element.scrollLeft) return;
    for (const each of data.panes) {
      each.element.scrollLeft = pane.element.scrollLeft;
      each.sideways = each.element.scrollLeft;
    }
  };
  pane.element.onclick = (event) => {
    const n = Number(event.target.dataset.chunk), position = positionAt(pane, event);
    // Enter on a badge has no position of its own, and keeps the place.
    if (event.target === pane.badges[n]) choose(pane, n, event.detail ? undefined : place);
    else if (n >= 0) choose(pane, n, Number(event.target.dataset.start), { scroll: false });
    else if (position !== null) choose(pane, chunkAt(pane, position), position, { scroll: false });
  };
}

// The browser would scroll to the badge, which may be far above the place in a long chunk.
function tab(event) {
  const from = data.panes.findIndex((pane) => pane.element.contains(event.target));
  if (from < 0 && !(event.target === byId("details") && event.shiftKey)) return;
  followScrolling();
  const to = (from < 0 ? data.panes.length : from) + (event.shiftKey ? -1 : 1);
  const target = to === data.panes.length ? byId("details") : data.panes[to]?.stop;
  if (!target) return;
  event.preventDefault();
  target.focus({ preventScroll: target !== byId("details") });
  if (target === byId("details") && chosen.n >= 0) show(chosen.pane, chosen.n);
}

// The details scroll by themselves, the outline takes the arrows, and Space presses a control.
function isForTheSource({ key, target, defaultPrevented }) {
  if (defaultPrevented || byId("details").contains(target)) return false;
  return key !== " " || !target.matches("button:not(.badge), input, summary");
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Tab") return tab(event);
  if (isForTheSource(event) && scrollByKey(current.pane, event)) return event.preventDefault();
  const by = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  if (byId("wrap").checked || !event.key.startsWith("Arrow")) return step(by);
  const wide = byId("details").contains(event.target) ? byId("chunk-text") : current.pane.element;
  wide.scrollLeft += (by * wide.clientWidth) / 4;
});

document.addEventListener("focusin", ({ target }) => {
  const pane = data.panes.find((each) => each.stop === target);
  if (pane) show(pane, pane.badges.indexOf(target));
});

function keepPlace() {
  document.body.classList.toggle("unwrapped", !byId("wrap").checked);
  reveal(current.pane, place);
  setPlace(place);
}

function recall() {
  try {
    const state = JSON.parse(sessionStorage.getItem(memory));
    const inColumn = data.panes[state.column] ?? data.panes[0];
    const pane = [inColumn, ...data.panes].find(({ setting }) => setting === state.setting) ?? inColumn;
    const position = Math.min(state.place, shown.length);
    document.body.classList.toggle("unwrapped", !(byId("wrap").checked = state.wraps));
    scrollTo(pane, position, state.depth);
    const same = state.hasDrifted ? -1 : pane.chunks.findIndex((_, n) => identity(pane, n) === state.chunk);
    if (state.chunk || position) choose(pane, same >= 0 ? same : chunkAt(pane, position), position, { scroll: false });
  } catch {} // nothing is stored
}

document.title = `${data.name} · streamchunk`;
byId("name").textContent = data.name;
byId("panes").classList.toggle("two", data.panes.length > 1);
byId("tab-key").hidden = data.panes.length < 2;
byId("dropped-key").hidden = !data.panes.some((pane) => pane.dropped.length);
for (const pane of data.panes) {
  pane.leaves = pane.chunks.flatMap((chunk, n) => (chunk.kind === "parent" ? [] : n));
  // Pressed again, a figure goes on to the next chunk of its size.
  drawSummary(pane, (numbers) => {
    const after = current.pane === pane && numbers.includes(current.n) ? current.n : -1;
    choose(pane, numbers.find((n) => n > after) ?? numbers[0], undefined, { focus: false });
  });
}
data.panes.forEach((pane, column) => {
  drawSource(pane);
  listenTo(pane);
  pane.header.style.order = pane.element.style.order = column;
});
drawOutline((start) => choose(current.pane, chunkAt(current.pane, start), start, { toTop: true }));
byId("skip").onclick = () => current.pane.stop.focus({ preventScroll: true });
byId("wrap").onchange = window.onresize = keepPlace;
history.scrollRestoration = "manual";
show(current.pane, -1);
drawBlocksFrom(0);
data.panes.forEach(wakeNearView);
recall();
setPlace(place);
