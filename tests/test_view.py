"""The report, in a real browser."""

import shutil

import pytest

from streamchunk import HybridChunker, WindowChunker

DOCUMENT = (
    "# 🎉 <img src=x onerror=alert(1)>Title `</script>`\n\n"
    "<script>window.broken = 1</script></textarea><!-- <script>\n\n"
    "## Second\n\n[link](javascript:alert(1)) <a href='/x'>a</a> $data " + "word " * 30
)


@pytest.fixture
def page():
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser.new_page()
        browser.close()


def test_the_report(cli, tmp_path, page):
    (tmp_path / "<b>.md").write_text(DOCUMENT, encoding="utf-16")
    (tmp_path / "a.toml").write_text("size = 12\noverlap = 3")
    (tmp_path / "b.json").write_text('{"strategy": "hybrid", "size": 20}')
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

    windows = WindowChunker(size=12, overlap=3).chunk(DOCUMENT)
    assert (
        page.locator(".source .overlap").first.text_content()
        == DOCUMENT[windows[2].start : windows[1].end]
    )
    for key, index in (("j", 0), ("ArrowRight", 1), ("j", 2), ("k", 1)):
        page.keyboard.press(key)
        assert page.locator("#chunk-text").text_content() == windows[index].text
    page.keyboard.press("Tab")
    packed = HybridChunker(size=20).chunk(DOCUMENT)
    assert page.locator("#chunk-text").text_content() == packed[0].text
    page.locator(".source").last.locator("span").last.click()
    assert page.locator("#chunk-text").text_content() == packed[-1].text
    assert packed[-1].content_hash in page.locator("#chunk-fields").text_content()

    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2 and len(requests) == 1 and problems == []
