"""What every published page must pass in a real browser."""

import os
import shutil
from contextlib import contextmanager

import pytest

_OVERFLOW = """() => {
  const slide = Reveal.getCurrentSlide(), faults = [];
  const parts = [slide, ...slide.querySelectorAll(".lk-scroll, .lk-formula, pre")];
  if (slide.scrollHeight > slide.clientHeight + 1) faults.push("too tall");
  if (parts.some(part => part.scrollWidth > part.clientWidth + 1)) faults.push("too wide");
  if (parseFloat(getComputedStyle(slide).fontSize) < 22) faults.push("small type");
  for (const image of slide.querySelectorAll("img[style*=aspect-ratio]")) {
    if (Math.max(image.width, image.height) < 380) faults.push("small figure");
    if (!image.src.startsWith("data:")) faults.push("figure not embedded");
  }
  return faults.map(fault => `${fault}: ${slide.querySelector("h1, h2")?.textContent}`);
}"""
_DANGLING = """[...document.querySelectorAll("a[href^='#']")]
  .map(link => decodeURIComponent(link.hash.slice(1)))
  .filter(id => !document.getElementById(id))"""
_MATHS = """async () => {
  const maths = [...document.querySelectorAll("math")].filter(one => one.checkVisibility());
  const faces = maths.length ? await document.fonts.load('1em "Lecturekit Maths"') : [1];
  return faces.length > 0 && maths.every(one => one.getBoundingClientRect().width > 0)
    && !document.querySelector("span.math, merror");
}"""


@contextmanager
def launch_chromium():
    names = (os.environ.get("LECTUREKIT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("browser checks skipped: there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def open_page(browser, path):
    """The page, which must work alone, with no request and no error."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True), []
    own = ("data:", "blob:", path.as_uri())
    page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.goto(path.as_uri())
    page.evaluate("document.fonts.ready.then(() => true)")
    yield page
    page.close()
    assert faults == []


def list_accessibility_violations(page):
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    serious = [one for one in violations if one["impact"] in ("serious", "critical")]
    return [(one["id"], one["nodes"][0]["html"][:200]) for one in serious]


def check_page(browser, path):
    """A handout or the index."""
    with open_page(browser, path) as page:
        assert page.evaluate(_MATHS)
        if fold := page.query_selector("details.lk-listing"):
            assert not fold.query_selector("pre").is_visible()
            fold.query_selector("summary").click()
            assert fold.query_selector("pre").is_visible()
        assert page.evaluate(
            "[...document.images].every(i => i.naturalWidth && i.hasAttribute('alt'))"
        )
        assert page.evaluate(_DANGLING) == []
        assert list_accessibility_violations(page) == []
        page.set_viewport_size({"width": 360, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def check_slides(browser, path):
    with open_page(browser, path) as page:
        page.wait_for_function("Reveal.isReady()")
        faults = page.evaluate(
            f"""async () => {{
              const faults = [];
              for (const slide of Reveal.getSlides()) {{
                const at = Reveal.getIndices(slide);
                Reveal.slide(at.h, at.v);
                if (!await ({_MATHS})()) faults.push("maths not drawn");
                await Promise.all([...slide.querySelectorAll("img")].map(image => image.decode()));
                await new Promise(requestAnimationFrame);
                faults.push(...({_OVERFLOW})());
              }}
              return faults;
            }}"""
        )
        assert faults == []
        # Only what is showing is checked, so lay every slide out at once.
        page.evaluate(
            """() => {
              Reveal.destroy();
              for (const one of document.querySelectorAll("section")) {
                one.removeAttribute("aria-hidden");
                one.hidden = false;
                one.style.cssText = "display:block;position:static;opacity:1";
              }
            }"""
        )
        assert list_accessibility_violations(page) == []
