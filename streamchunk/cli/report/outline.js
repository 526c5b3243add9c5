// The outline is one tab stop, however many headings it has. The arrows move within it.
const isWide = matchMedia("(min-width: 1101px)");
const headings = [];
let outlineStop;
let marked; // the heading above the reader's place

function moveOutlineStop(heading) {
  if (outlineStop) outlineStop.tabIndex = -1;
  if ((outlineStop = heading)) heading.tabIndex = 0;
}

function markHeadingAt(position) {
  const heading = headings[data.outline.findLastIndex(({ start }) => start <= position)];
  if (!byId("outline").contains(document.activeElement)) moveOutlineStop(heading ?? headings[0]);
  if (heading === marked) return; // the reader may be looking through the outline
  marked?.removeAttribute("aria-current");
  (marked = heading)?.setAttribute("aria-current", true);
  byId("section").textContent = marked?.textContent ?? "";
  revealMarked();
}

// Not by `scrollIntoView`, which would scroll a small window as well.
function revealMarked() {
  if (!byId("contents").open || !headings.length) return;
  const nav = byId("contents").parentNode, { top, bottom } = (marked ?? headings[0]).getBoundingClientRect();
  const ceiling = byId("contents").firstChild.getBoundingClientRect().bottom, floor = nav.getBoundingClientRect().bottom;
  if (top < ceiling || bottom > floor) nav.scrollTop += (top + bottom) / 2 - (ceiling + floor) / 2;
}

function drawOutline(visit) {
  document.body.classList.toggle("no-outline", !data.outline.length);
  isWide.onchange = () => (byId("contents").open = isWide.matches);
  isWide.onchange();
  byId("contents").ontoggle = revealMarked;
  for (const { start, depth, title } of data.outline) {
    const item = add(byId("outline"), "li");
    item.style.paddingLeft = `${depth * 0.8}rem`;
    const onclick = () => {
      if (!isWide.matches) byId("contents").open = false; // first, since it takes the source's room
      visit(start);
    };
    headings.push(Object.assign(add(item, "button", "", title), { dir: "auto", tabIndex: -1, onclick }));
  }
  byId("outline").addEventListener("focusin", ({ target }) => moveOutlineStop(target));
  byId("outline").onkeydown = (event) => {
    const n = headings.indexOf(event.target);
    const to = { ArrowDown: n + 1, ArrowUp: n - 1, Home: 0, End: headings.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    headings[to]?.focus();
  };
}
