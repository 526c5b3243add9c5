// Positions in the source against pixels in a column, and keeping both columns on the same lines.

// The last of `count` ordered things of which `holds` is true, or else the first.
function lastWhere(count, holds) {
  let low = 0;
  for (let high = count; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle;
    else high = middle;
  }
  return low;
}

const partNumberAt = ({ parts }, position) => lastWhere(parts.length, (n) => parts[n].start <= position);

const partsWithin = (pane, [start, end]) =>
  start < end ? pane.parts.slice(partNumberAt(pane, start), partNumberAt(pane, end - 1) + 1) : [];

function boxAt(pane, position) {
  const part = pane.parts[partNumberAt(pane, position)];
  if (!part) return pane.element.getBoundingClientRect();
  wake(pane, [part.block]);
  const node = part.element.firstChild, range = document.createRange();
  const offset = Math.min(position - part.start, node.length - 1);
  range.setStart(node, offset);
  range.setEnd(node, offset + 1);
  return range.getClientRects()[0] ?? part.element.parentNode.getBoundingClientRect();
}

// Pixels below the top of the column.
const depthOf = (pane, position) => boxAt(pane, position).top - pane.element.getBoundingClientRect().top;

function isInView(pane, position) {
  const depth = depthOf(pane, position);
  return depth >= -4 && depth <= pane.element.clientHeight - 18;
}

function firstInView(pane) {
  const n = blockAtDepth(pane, 0), { start } = pane.blocks[n];
  if (depthOf(pane, start) >= -4) return start;
  return start + lastWhere(endOfBlock(pane, n) - start, (at) => depthOf(pane, start + at) < -4) + 1;
}

function positionAt(pane, event) {
  const caret = document.caretPositionFromPoint?.(event.clientX, event.clientY);
  const parts = pane.parts.filter(({ element }) => element === event.target || element?.parentNode === event.target);
  // Beside the text, a click means the nearest part of its line.
  const part = parts.find(({ element }) => element.firstChild === caret?.offsetNode) ?? parts[0];
  if (!part) return null;
  const node = part.element.firstChild;
  return part.start + (caret?.offsetNode === node ? Math.min(caret.offset, node.length - 1) : 0);
}

// `scrolled` is what the page itself last set, by which the reader's own scrolling is known.
function scrollTo(pane, position, depth) {
  // Twice, since the blocks that the first move wakes may shift the position.
  for (let moves = 0; moves < 2; moves++) {
    const distance = depthOf(pane, position) - depth;
    pane.element.scrollTop += distance;
    wakeNearView(pane);
  }
  pane.scrolled = pane.element.scrollTop;
}

// Puts a position at the height in the other column that it has in this one.
function align(pane, position) {
  wakeNearView(pane);
  pane.scrolled = pane.element.scrollTop;
  for (const other of data.panes) if (other !== pane) scrollTo(other, position, depthOf(pane, position));
}

// By the page itself, so that it works wherever the focus is. The browser's own smooth scroll would
// also stop at an end that was only guessed. Says whether it is a key that scrolls.
function scrollByKey({ element }, { key, shiftKey }) {
  const line = 40, page = Math.max(line, element.clientHeight - line), all = element.scrollHeight;
  const plain = { ArrowDown: line, ArrowUp: -line, PageDown: page, PageUp: -page, " ": page, End: all, Home: -all };
  const distance = (shiftKey ? { " ": -page } : plain)[key];
  if (distance) element.scrollTop += distance;
  return Boolean(distance);
}

function reveal(pane, position, evenIfInView) {
  const { clientHeight, clientWidth } = pane.element;
  if (evenIfInView || !isInView(pane, position) || depthOf(pane, position) > clientHeight * 0.7) {
    scrollTo(pane, position, evenIfInView ? 8 : clientHeight / 5);
  }
  const left = boxAt(pane, position).left - pane.element.getBoundingClientRect().left;
  if (left < 0 || left > clientWidth - 16) pane.element.scrollLeft += left - clientWidth / 3;
  align(pane, position);
}
