// The outline is one tab stop, however many headings it has. The arrows move within it.
const isWide = matchMedia("(min-width: 1101px)");
const headings = [];
let outlineStop;

function moveOutlineStop(heading) {
  if (outlineStop) outlineStop.tabIndex = -1;
  if ((outlineStop = heading)) heading.tabIndex = 0;
}

function markHeadingAt(position) {
  const heading = headings[data.outline.findLastIndex(({ start }) => start <= position)];
  byId("outline").querySelector("[aria-current]")?.removeAttribute("aria-current");
  heading?.setAttribute("aria-current", true);
  if (!byId("outline").contains(document.activeElement)) moveOutlineStop(heading ?? headings[0]);
}

function drawOutline(visit) {
  document.body.classList.toggle("no-outline", !data.outline.length);
  isWide.onchange = () => (byId("contents").open = isWide.matches);
  isWide.onchange();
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
