"""The report, in a real browser."""

import json
import math
import re
import shutil

import pytest

from streamchunk import HybridChunker, ParentChildChunker, WindowChunker

DOCUMENT = (
    "# 🎉 <img src=x onerror=alert(1)>Title `</script>`\n\n"
    "<script>window.broken = 1</script></textarea><!-- <script>\n\n"
    "## Second\n\n[link](javascript:alert(1)) <a href='/x'>a</a> $data " + "word " * 30
)

WINDOW = {"strategy": "window"}
LONG = "# Book\n\n" + "".join(
    f"## Part {n}\n\n"
    + "".join(f"Line {m} of part {n} goes on for a little while.\n" for m in range(n * 3 + 1))
    + "\n"
    for n in range(24)
)
# The first and last line that each column shows.
IN_VIEW = """() => [...document.querySelectorAll(".source")].map((source) => {
  const box = source.getBoundingClientRect();
  const inView = (parent) => [...parent.children].filter((child) => {
    const { top, bottom } = child.getBoundingClientRect();
    return bottom > box.top + 2 && top < box.bottom;
  });
  const lines = inView(source).flatMap(inView);
  return [lines[0], lines.at(-1)].map((line) => Number(line.dataset.number));
})"""


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1400, "height": 800})
    yield page
    page.close()


@pytest.fixture
def view(cli, tmp_path, page):
    errors = []

    def show(document, *configs, flags=()):
        (tmp_path / "a.md").write_text(document, encoding="utf-8")
        for number, config in enumerate(configs):
            (tmp_path / f"{number}.json").write_text(json.dumps(config))
            flags = (*flags, "--config", f"{number}.json")
        cli("view", "a.md", *flags, "-o", "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("#panes[aria-busy='false']")

    page.on("pageerror", lambda error: errors.append(error))
    yield show
    assert not errors


@pytest.fixture
def compared(view):
    view(LONG, WINDOW | {"size": 80}, {"strategy": "hybrid", "size": 400})


def details(page):
    """The setting that they name, and their chunk's lines."""
    lines = [int(n) for n in re.findall(r"\d+", page.text_content("#chunk-facts").split("line")[1])]
    return page.text_content("#chunk-name").split()[3].strip(","), range(lines[0], lines[-1] + 1)


def shown_lines(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    left, right = page.evaluate(IN_VIEW)
    assert abs(left[0] - right[0]) <= 2
    return range(max(left[0], right[0]), min(left[1], right[1]) + 1)


def click_line(page, column, line):
    part = page.locator(".source").nth(column).locator(f"[data-number='{line}'] span").first
    # Playwright would put a line that was not laid out at the edge of the view.
    part.evaluate("(part) => part.scrollIntoView({ block: 'center' })")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    part.click()


def click_word(page, word):
    box = page.locator(".line span", has_text=word).first.evaluate(
        """(part, word) => {
          const range = new Range(), start = part.textContent.indexOf(word);
          range.setStart(part.firstChild, start);
          range.setEnd(part.firstChild, start + word.length);
          return range.getClientRects()[0].toJSON();
        }""",
        word,
    )
    page.mouse.click(box["x"] + 3, box["y"] + box["height"] / 2)


def test_the_report(cli, tmp_path, page):
    (tmp_path / "<b>.md").write_text(DOCUMENT, encoding="utf-16")
    (tmp_path / "a.toml").write_text('strategy = "window"\nsize = 12\noverlap = 3\nmarkup = "keep"')
    (tmp_path / "b.json").write_text('{"strategy": "hybrid", "size": 20, "markup": "keep"}')
    cli("view", "<b>.md", "--config", "a.toml", "--config", "b.json", "-o", "report.html")
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    page.goto((tmp_path / "report.html").as_uri())

    assert page.locator("h1").text_content() == "<b>.md"
    assert page.locator(".source").all_text_contents() == [DOCUMENT] * 2
    assert page.locator("a, img, textarea").count() == 0 and page.evaluate("window.broken") is None
    assert page.locator("#outline button").all_text_contents() == ["🎉 Title </script>", "Second"]
    assert page.locator(".histogram").count() == 2

    windows = WindowChunker(size=12, overlap=3, markup="keep").chunk(DOCUMENT)
    assert (
        page.locator(".source .overlap").first.text_content()
        == DOCUMENT[windows[2].start : windows[1].end]
    )
    for key, index in (("j", 0), ("ArrowRight", 1), ("j", 2), ("k", 1)):
        page.keyboard.press(key)
        assert page.locator("#chunk-text").text_content() == windows[index].text
    page.keyboard.press("Tab")
    packed = HybridChunker(size=20, markup="keep").chunk(DOCUMENT)
    assert page.locator("#chunk-text").text_content() == packed[1].text
    page.locator(".source").last.locator(".line span").last.click()
    assert page.locator("#chunk-text").text_content() == packed[-1].text
    assert packed[-1].content_hash in page.locator("#chunk-fields").text_content()

    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2 and len(requests) == 1 and problems == []


def test_tab_keeps_the_place_and_my_chunk(page, compared):
    click_line(page, 0, 408)
    mine = details(page)
    assert mine[0] == "window" and 408 in mine[1] and 408 in shown_lines(page)
    page.keyboard.press("Tab")
    setting, lines = details(page)
    assert setting == "hybrid" and 408 in lines and 408 in shown_lines(page)
    assert page.text_content(".summary[aria-current='true'] h2").startswith("hybrid")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "details" and details(page) == mine

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert details(page) == (setting, lines) and 408 in shown_lines(page)
    page.click("#outline button:text-is('Part 5')")
    heading = LONG.split("\n").index("## Part 5") + 1
    assert details(page)[0] == "hybrid" and details(page)[1][0] == heading + 2
    assert heading in shown_lines(page)[:2]


def test_the_keys_and_a_reload_follow_scrolling(page, compared):
    page.keyboard.press("j")
    page.locator(".source").last.evaluate("(source) => { source.scrollTop = 9000; }")
    lines = shown_lines(page)
    page.keyboard.press("j")
    chunk = details(page)
    assert lines[0] > 300 and chunk[1][0] in lines
    before = shown_lines(page)
    page.reload()
    assert details(page) == chunk and abs(shown_lines(page)[0] - before[0]) <= 1
    for _ in range(12):
        page.locator("#details").evaluate("(details) => { details.scrollTop = 99; }")
        page.keyboard.press("j")
        assert details(page)[1][0] in shown_lines(page)
        assert page.locator("#details").evaluate("(details) => details.scrollTop") == 0


@pytest.mark.parametrize(("width", "height"), [(820, 900), (640, 360), (390, 800)])
def test_narrow_windows(page, compared, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for name, source in zip(
        page.locator(".summary h2").all(), page.locator(".source").all(), strict=True
    ):
        name, source = name.bounding_box(), source.bounding_box()
        assert name["height"] < 45 and name["y"] < source["y"]
        assert source["width"] >= 300 and source["height"] >= 140
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#chunk-facts").bounding_box()["y"] < height
    assert source["y"] + source["height"] <= page.locator("#details").bounding_box()["y"] + 1


@pytest.mark.filterwarnings("default")
@pytest.mark.release
def test_the_keyboard_path_and_widths_in_firefox(cli, tmp_path):
    """Through Marionette, since Playwright cannot drive Firefox ESR."""
    driver = pytest.importorskip("marionette_driver.marionette")
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    (tmp_path / "a.md").write_text(LONG)
    (tmp_path / "a.toml").write_text('strategy = "window"\nsize = 80')
    (tmp_path / "b.toml").write_text('strategy = "hybrid"')
    cli("view", "a.md", "--config", "a.toml", "--config", "b.toml", "-o", "report.html")
    firefox = driver.Marionette(
        bin=program, app="fxdesktop", headless=True, gecko_log=str(tmp_path / "log"), port=0
    )
    try:
        firefox.start_session()

        def find(selector):
            return firefox.find_elements("css selector", selector)

        def press_tab():
            firefox.actions.sequence("key", "keys").send_keys("\ue004").perform()
            return find("#chunk-name")[0].text

        firefox.navigate((tmp_path / "report.html").as_uri())
        firefox.actions.sequence("key", "keys").send_keys("\ue00f").perform()  # PageDown
        assert firefox.execute_script(f"return ({IN_VIEW})()")[0][0] > 5
        for width in (1400, 820, 640, 500):  # it has no narrower window
            firefox.set_window_rect(width=width, height=900)
            firefox.navigate((tmp_path / "report.html").as_uri())
            assert all(each.rect["width"] >= 300 for each in find(".source"))
            find("[data-number='408'] span")[0].click()
            mine = find("#chunk-name")[0].text
            assert "window" in mine and "hybrid" in press_tab()
            assert all(a <= 408 <= b for a, b in firefox.execute_script(f"return ({IN_VIEW})()"))
            assert press_tab() == mine
    finally:
        firefox.cleanup()


def test_sizes_and_bars_lead_to_their_chunks(page, compared):
    sizes = [chunk.size for chunk in HybridChunker(size=400).chunk(LONG)]
    summary = page.locator(".summary").last
    for name, size in (("smallest", min(sizes)), ("largest", max(sizes))):
        summary.get_by_text(name).press("Enter")
        assert page.text_content("#chunk-facts").startswith(f"size {size} words · kind text")
        assert details(page)[1][0] in shown_lines(page)
    visited = set()
    for _ in range(2):
        summary.locator(".histogram button").last.press("Enter")
        visited.add(details(page))
    assert len(visited) == 2


@pytest.mark.parametrize(
    "flags", ["--strategy adaptive", "--strategy recursive", "--heading-level 1"]
)
def test_the_outline_is_the_documents(page, view, flags):
    view(LONG, flags=flags.split())
    titles = ["Book", *(f"Part {n}" for n in range(24))]
    assert page.locator("#outline button").all_text_contents() == titles


def test_wrapping_direction_and_numbers(page, view):
    view("---\nn: 12345678901234567890\n---\nمرحبا بالعالم\n\n| " + "cell | " * 99, WINDOW)
    page.keyboard.press("j")
    assert "12345678901234567890" in page.text_content("#chunk-fields")
    assert page.text_content(".summary p").startswith("1 chunk ·")
    assert page.locator(".line").nth(3).evaluate("(l) => getComputedStyle(l).direction") == "rtl"
    wrapped = page.locator(".line").last.bounding_box()["height"]
    page.uncheck("#wrap")
    assert wrapped > 3 * page.locator(".line").last.bounding_box()["height"]
    view("")
    page.keyboard.press("j")


def test_clean_marks_what_it_dropped(page, view):
    document = (
        "---\na: b\n---\n🎉 [x](/y) z\r\n\r\n<!-- c -->\n\n<table><tr><td>td</td></tr></table>"
    )
    view(document, {"markup": "keep"}, {})
    kept, cleaned = (
        each.locator(".dropped").all_text_contents() for each in page.locator(".source").all()
    )
    assert kept == [] and page.is_visible("#dropped-key")
    assert cleaned[:3] == ["[", "](/y)", "<!-- c -->\n"] and "".join(cleaned[3:]).count("td") == 2


def test_only_what_is_near_the_view_is_laid_out(page, view):
    document = LONG * 5 + "A needle.\n\n" + LONG * 5
    view(document, WINDOW | {"size": 80}, {"strategy": "hybrid"})
    laid_out = """(lines) =>
      lines.filter((line) => line.checkVisibility({ contentVisibilityAuto: true })).length"""
    assert page.locator(".source").all_text_contents() == [document] * 2
    assert shown_lines(page)[0] == 1 and page.locator(".line").evaluate_all(laid_out) < 1000
    page.locator("#outline button").nth(140).click()
    heading = [n for n, line in enumerate(document.split("\n"), 1) if line[:1] == "#"][140]
    assert heading in shown_lines(page)[:2]
    assert page.locator(".line").evaluate_all(laid_out) < 2000
    assert page.evaluate("find('A needle', true, false, true)")


def test_scrolling_into_lines_not_laid_out_does_not_jump(page, view):
    view(("word " * 60 + "\n\n") * 900, WINDOW | {"size": 80}, {"strategy": "hybrid"})
    source = page.locator(".source").first
    page.keyboard.press("j")
    page.keyboard.press("End")
    assert shown_lines(page) and page.evaluate(IN_VIEW)[0][1] == 1800
    for _ in range(25):
        line = source.locator(f"[data-number='{shown_lines(page)[0]}']")
        before = line.bounding_box()["y"]
        source.evaluate("(source) => { source.scrollTop -= 500; }")
        assert shown_lines(page) and abs(line.bounding_box()["y"] - before - 500) <= 2


def test_a_very_long_line_is_laid_out_in_pieces(page, view):
    view("Some words. " * 9000)
    assert page.text_content(".source") == "Some words. " * 9000
    assert page.locator("[data-number]").count() == 1 and page.locator(".asleep").count() > 5


CELLS = [" ".join(f"{letter}{n:02}" for n in range(30)) for letter in "ab"]
PIPE_TABLE = "| h | i |\n|---|---|\n| key | 🎉 [{}](/b29) {} |\n| p | q |\n".format(*CELLS)
HTML_TABLE = "<table><tr><th>h<th>i<tr><td>key<td><b>{}</b>\n{}</td></tr></table>".format(*CELLS)


@pytest.mark.parametrize("table", [PIPE_TABLE, HTML_TABLE], ids=["pipes", "html"])
@pytest.mark.parametrize(
    "config",
    [
        {"strategy": "hybrid"},
        WINDOW | {"overlap": 4},
        {"strategy": "parent_child", "parent_size": 40},
    ],
    ids=["hybrid", "overlap", "parents"],
)
def test_a_click_in_a_cut_row_selects_the_part_with_that_word(page, view, table, config):
    view(table, {"size": 16, "markup": "clean", **config})
    for word in " ".join(CELLS).split()[::4]:
        click_word(page, word)
        assert word in page.text_content("#chunk-text")
        assert "kind parent" not in page.text_content("#chunk-facts")


def words(letter, count):
    return " ".join(f"{letter}{n:02}" for n in range(count))


def badges(page):
    return page.locator(".badge:not(.continued)").evaluate_all(
        "(badges) => badges.map((badge) => Number(badge.dataset.chunk))"
    )


def selected(page):
    return " ".join(page.locator(".selected:not(.dropped)").all_text_contents())


HEAD = "<table><tr><th>h<th>i<th>j<th>k<th>l"
SPANNING = {
    "last columns": f"{HEAD}<tr><td>key<td>x00<td colspan=3>{words('a', 30)}</table>",
    "inner columns": f"{HEAD}<tr><td>key<td colspan=3>{words('a', 20)}<td>{words('b', 20)}</table>",
    "rows": f"{HEAD}<tr><td>key<td rowspan=2>the {words('a', 24)}<td>x00<td>x01<td>x02"
    f"<tr><td>other<td>{words('b', 20)} the<td>x03<td>x04</table>",
}


@pytest.mark.parametrize("table", SPANNING)
@pytest.mark.parametrize("config", [{"strategy": "hybrid"}, WINDOW | {"overlap": 3}], ids=str)
def test_the_parts_of_a_row_with_a_spanning_cell_are_in_order(page, view, table, config):
    view(SPANNING[table], {"size": 12, **config})
    numbers = badges(page)
    assert len(numbers) > 5 and numbers == list(range(len(numbers)))
    for _ in numbers:  # each shows its words, also one that has only a copy of the cell
        page.keyboard.press("j")
        own = re.findall(r"[ab]\d\d", page.text_content("#chunk-text"))
        assert set(own) == set(re.findall(r"[ab]\d\d", selected(page)))
    for word in re.findall(r"[abx]\d\d", SPANNING[table])[::5]:
        click_word(page, word)
        assert word in page.text_content("#chunk-text")


FOOTNOTED = (
    f"<!-- page 1 -->\n\nFirst {words('a', 14)} of the\n\n> 1 Note {words('n', 8)}.\n\n"
    f"<!-- page 2 -->\n\nrest <mark>b00</mark> {words('c', 20)}.\n\nLast {words('d', 9)}.\n"
)


@pytest.mark.parametrize(
    "config",
    [
        {"size": 12},
        {"size": 40},
        WINDOW | {"size": 12, "overlap": 3},
        {"strategy": "parent_child", "size": 8, "parent_size": 30},
    ],
    ids=str,
)
def test_a_moved_footnote_is_shaded_where_it_stood(page, view, config):
    bodies = " ".join(chunk.body for chunk in HybridChunker(repair=True).chunk(FOOTNOTED))
    assert bodies.index("c19") < bodies.index("n00")
    view(FOOTNOTED, {"repair": True, **config})
    dropped = "".join(page.locator(".source .dropped").all_text_contents())
    assert dropped == "<!-- page 1 --><!-- page 2 --><mark></mark>"
    for word in ("a00", "a13", "n00", "n07", "rest", "c10", "c19", "d00"):
        click_word(page, word)
        assert word in page.text_content("#chunk-text") and word in selected(page)


def test_a_running_line_is_in_the_chunk_that_it_was_moved_to(page, view):
    pages = [
        f"{words(letter, 12)}. Then {words(letter.upper(), 12)} and\n\nAcme Manual\n"
        for letter in "abcdef"
    ]
    view("\f".join(pages), {"repair": True, "size": 14})
    assert page.locator(".source .dropped", has_text="Acme Manual").count() == 5
    click_word(page, "Acme")
    assert "Acme Manual" in page.text_content("#chunk-text")
    assert "A00" not in page.text_content("#chunk-text")
    click_word(page, "b03")
    assert "b03" in page.text_content("#chunk-text") and "Acme" not in selected(page)


def test_links_are_a_list_of_text(page, view):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    view(
        "[`<i>`one](javascript:go), [two](/b?x=1&y=2) and ![a red kiln](k.png).\n\n# Next\n\nNone.",
        {"links": True},
    )
    page.keyboard.press("j")
    assert page.text_content("#links-name") == "3 links"
    assert page.locator("#chunk-links li bdi").all_text_contents()[1:] == ["two", "a red kiln"]
    assert "<i>" in page.text_content("#chunk-links li")
    urls = page.locator("#chunk-links li code").all_text_contents()
    assert urls == ["javascript:go", "/b?x=1&y=2", "k.png"]
    assert page.locator("#chunk-links li").last.text_content().startswith("Image: ")
    assert "k.png" not in page.text_content("#chunk-fields")
    assert page.locator("a, img, i, [href], [src]").count() == 0 and len(requests) == 1
    page.keyboard.press("j")
    assert not page.is_visible("#links")


def test_the_selection_stands_out(page, view):
    view("# A\n\nOne.\n\n# B\n\nTwo.\n\n# C\n\nThree.")
    page.keyboard.press("j")

    def style(selector, name):
        return page.locator(selector).first.evaluate(f"(each) => getComputedStyle(each).{name}")

    def colour(selector, name="backgroundColor"):
        return [int(channel) for channel in re.findall(r"\d+", style(selector, name))[:3]]

    def light(channels):
        linear = [((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        mine = colour(".selected")
        for other in (".source .even:not(.selected)", ".source .odd", "body"):
            assert math.dist(mine, colour(other)) > 60
        dark, bright = sorted([light(mine), light(colour(".selected", "color"))])
        assert bright / dark >= 4.5  # the contrast that WCAG asks of text
    assert style("[data-number='3']", "boxShadow") != "none"
    assert style("[data-number='7']", "boxShadow") == "none"


@pytest.mark.parametrize(("width", "height"), [(1100, 700), (820, 600), (390, 800)])
def test_many_options_leave_room_for_the_chunks_text(page, view, width, height):
    page.set_viewport_size({"width": width, "height": height})
    options = {"keywords": 3, "heading_level": 3, "min_size": 5, "repair": True}
    view(LONG, options | {"prefix": "From {doc_id}, " + "and so on " * 20 + "\n\n"})
    page.keyboard.press("j")
    assert page.locator("#chunk-text").bounding_box()["y"] < height - 100
    assert page.locator(".source").bounding_box()["height"] > height / 3


@pytest.mark.parametrize("width", [820, 1400])
def test_the_outline_follows_the_reader(page, view, width):
    page.set_viewport_size({"width": width, "height": 600})
    view("".join(f"## Part {n}\n\n" + "Some text.\n\n" * 4 for n in range(120)))
    is_shown = """(heading) => {
      const { x, y, height } = heading.getBoundingClientRect();
      return document.elementFromPoint(x + 2, y + height / 2) === heading;
    }"""
    for part in (90, 40):
        line = page.locator(f"[data-number='{part * 10 + 5}']")
        line.evaluate("(line) => line.scrollIntoView()")
        page.wait_for_selector(f"#outline [aria-current]:text-is('Part {part}')", state="attached")
        if not page.is_visible("#outline"):
            assert page.inner_text("#contents summary") == f"Outline Part {part}"
            page.click("#contents summary")
        page.wait_for_function(is_shown, arg=page.query_selector("#outline [aria-current]"))


def test_another_document_of_the_same_name_starts_at_its_top(page, view):
    view(LONG)
    click_line(page, 0, 408)
    view(LONG.replace("Line", "Item"))
    assert page.text_content("#chunk-name") == "Select a chunk"
    assert page.evaluate(IN_VIEW)[0][0] == 1
    view(LONG)
    assert 408 in details(page)[1]


def test_the_scrolling_keys_need_no_click_first(page, compared):
    first = shown_lines(page)
    for forwards, back in [("PageDown", "PageUp"), ("Space", "Shift+Space"), ("End", "Home")]:
        page.keyboard.press(forwards)
        assert page.evaluate(IN_VIEW)[0][0] >= first[-1] - 4
        page.keyboard.press(back)
        assert shown_lines(page) == first
    page.locator(".summary").first.get_by_text("smallest").click()
    before = shown_lines(page)
    page.keyboard.press("PageDown")
    assert before[-1] - 4 <= shown_lines(page)[0] <= before[-1]


def test_a_repeated_first_cell_is_set_apart(page, view):
    view(PIPE_TABLE, {"size": 16})
    click_word(page, "b10")
    assert "key" in page.locator("#chunk-text bdi").last.locator(".added").first.text_content()
    assert "b10" in page.text_content("#chunk-text span:not(.added)")


def test_what_is_added_to_the_body_is_set_apart(page, view):
    code = "".join(f"step {n}\n" for n in range(30))
    view(f"# 🎉 Kiln\n\n```sh\n{code}```\n", {"strategy": "hybrid", "size": 20})
    page.keyboard.press("j")
    page.keyboard.press("j")
    added = page.locator("#chunk-text .added").all_text_contents()
    own = page.locator("#chunk-text span:not(.added)").all_text_contents()
    assert added == ["# 🎉 Kiln\n", "\n", "```sh\n", "```"]
    assert own and all(line.startswith("step") for line in own)


def test_a_reload_with_other_options_selects_the_chunk_at_my_place(page, view):
    hybrid = {"strategy": "hybrid", "size": 400}
    view(LONG, WINDOW | {"size": 80}, hybrid)
    click_line(page, 1, 408)
    mine = details(page)
    view(LONG, hybrid, WINDOW | {"size": 80})
    assert details(page) == mine
    click_line(page, 1, 408)
    for config in (WINDOW | {"size": 30}, {"strategy": "parent_child", "size": 20}):
        view(LONG, config)
        assert 408 in details(page)[1] and "kind parent" not in page.text_content("#chunk-facts")
        assert page.evaluate(IN_VIEW)[0][0] <= 408 <= page.evaluate(IN_VIEW)[0][1]


def test_parents_are_counted_apart(page, view):
    view(LONG, {"strategy": "parent_child"})
    kinds = [chunk.kind for chunk in ParentChildChunker().chunk(LONG)]
    parents = kinds.count("parent")
    counts = f"{len(kinds) - parents} chunks and {parents} parents ·"
    assert page.text_content(".summary p").startswith(counts)
    page.keyboard.press("j")
    assert page.text_content("#chunk-name").startswith("Parent 0 of")


def test_the_keyboard_can_pass_the_outline(page, compared):
    for key in ("Tab", "Tab", "Tab", "Tab", "End", "ArrowUp"):
        page.keyboard.press(key)
    assert page.text_content(":focus") == "Part 22"
    page.keyboard.press("Tab")
    assert page.text_content(":focus").startswith("smallest")
    page.reload()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(".source :focus").count() == 1


@pytest.mark.parametrize(("width", "stays_open"), [(390, False), (820, False), (1400, True)])
def test_a_jump_closes_an_outline_that_takes_the_sources_room(page, view, width, stays_open):
    page.set_viewport_size({"width": width, "height": 800})
    view(LONG, WINDOW | {"size": 80}, {"strategy": "hybrid"})
    if not stays_open:
        page.click("#contents summary")
    page.click("#outline button:text-is('Part 15')")
    assert page.is_visible("#outline") == stays_open
    assert LONG.split("\n").index("## Part 15") + 1 in shown_lines(page)[:2]


@pytest.mark.parametrize("width", [390, 1400])
def test_no_headings_no_outline(page, view, width):
    page.set_viewport_size({"width": width, "height": 800})
    view("Only text.")
    source = page.locator(".source").bounding_box()
    assert not page.is_visible("nav")
    assert source["x"] == 0 and source["width"] > width * 0.7 and source["height"] > 400


@pytest.mark.parametrize("word", ["word ", "مرحبا "], ids=["ltr", "rtl"])
@pytest.mark.parametrize("area", [".source", "#chunk-text"])
def test_the_arrows_reach_both_ends_of_an_unwrapped_line(page, view, word, area):
    view("# Title\n\n" + word * 60)
    page.uncheck("#wrap")
    page.keyboard.press("j")
    if area == "#chunk-text":
        page.keyboard.press("Tab")
    overhang = """(area, side) => {
      const range = new Range();
      range.selectNodeContents([...area.querySelectorAll("span")].at(-1));
      return range.getBoundingClientRect()[side] - area.getBoundingClientRect()[side];
    }"""
    for key, side, outwards in (("ArrowRight", "right", 1), ("ArrowLeft", "left", -1)):
        for _ in range(40):
            page.keyboard.press(key)
        assert page.locator(area).evaluate(overhang, side) * outwards <= 0


def test_errors_speak_of_the_command(cli, tmp_path):
    (tmp_path / "a.md").write_bytes(b"%PDF-1.7")
    (tmp_path / "a.toml").write_text("size = 9")
    (tmp_path / "b.toml").write_text("heading_level = 9")
    assert "--exclude" not in cli("view", "a.md", status=1).err
    both = cli("view", "a.md", "--config", "a.toml", "--config", "b.toml", status=2)
    assert "in the config b.toml: heading_level must be" in both.err
    flag = cli("view", "a.md", "--config", "a.toml", "--heading-level", "9", status=2)
    assert flag.err.startswith("streamchunk: --heading-level must be")
