// Laying out a long document takes many seconds, so its lines are grouped in blocks that sleep, at a
// guessed height, until they come near the view.
const BLOCK_LINES = 64;
const BLOCK_CHARACTERS = 8000;
const BLOCKS_AT_ONCE = 16;
const GUESSED_LINE_WIDTH = 80;

// The block for a line that starts here.
function blockFor(pane, start) {
  const last = pane.blocks.at(-1);
  if (last && last.lines.length < BLOCK_LINES && start - last.start < BLOCK_CHARACTERS) return last;
  pane.blocks.push({ start, lines: [], element: add(pane.element, "span", "block asleep") });
  return pane.blocks.at(-1);
}

const endOfBlock = (pane, n) => pane.blocks[n + 1]?.start ?? shown.length;

function guessHeights(pane) {
  pane.blocks.forEach(({ start, lines, element }, n) => {
    const wraps = Math.floor((endOfBlock(pane, n) - start) / GUESSED_LINE_WIDTH / 2);
    element.style.containIntrinsicHeight = `${(lines.length + wraps) * 20}px`;
  });
}

// The number of the block at so many pixels below the top of the column.
function blockAtDepth({ element, blocks }, depth) {
  const y = element.getBoundingClientRect().top + depth;
  return lastWhere(blocks.length, (n) => blocks[n].element.getBoundingClientRect().top <= y);
}

// Lays blocks out without moving what is in view. Says whether any was asleep.
function wake(pane, blocks) {
  const sleeping = blocks.filter(({ element }) => element.classList.contains("asleep"));
  if (!sleeping.length) return false;
  const { scrollTop, scrollHeight, clientHeight } = pane.element;
  const anchor = pane.blocks[blockAtDepth(pane, scrollTop && clientHeight / 2)].element;
  const edge = scrollTop && scrollTop + clientHeight >= scrollHeight - 1 ? "bottom" : "top";
  const before = anchor.getBoundingClientRect()[edge];
  sleeping.forEach(drawBlock);
  for (const { element } of sleeping) element.classList.remove("asleep");
  // Most browsers have made up for it already, and setting it would stop a smooth scroll.
  const moved = anchor.getBoundingClientRect()[edge] - before;
  if (Math.abs(moved) >= 1) pane.element.scrollTop += moved;
  pane.scrolled += pane.element.scrollTop - scrollTop;
  return true;
}

const wakeAt = (pane, position) =>
  wake(pane, [pane.blocks[lastWhere(pane.blocks.length, (n) => pane.blocks[n].start <= position)]]);

// Sleeping blocks get their text while the page is in use, so that the browser can find and copy it.
function drawBlocksFrom(first) {
  const next = first + BLOCKS_AT_ONCE, isBusy = data.panes.some(({ blocks }) => blocks.length > next);
  for (const { blocks } of data.panes) blocks.slice(first, next).forEach(drawBlock);
  byId("panes").setAttribute("aria-busy", isBusy);
  if (isBusy) setTimeout(drawBlocksFrom, 0, next);
}

// Reaches further than the browser does by itself, so that no height changes unnoticed.
function wakeNearView(pane) {
  const near = () => pane.blocks.slice(blockAtDepth(pane, -2 * innerHeight), blockAtDepth(pane, 3 * innerHeight) + 1);
  while (wake(pane, near()));
}
