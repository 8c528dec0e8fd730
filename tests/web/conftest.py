"""A real Chromium on a real server. Set STRATEGIST_TEST_SCREENSHOTS=DIR to keep a picture of each page."""

import os
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from tests.live_server import live_server
from tests.model_server import ModelServer

# These cost most of a second for each new window.
UNUSED_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
# Chromium heeds only the last `--disable-features`, so Playwright's own choices are repeated.
PLAYWRIGHT_DISABLES = (
    "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,DestroyProfileOnBrowserClose,"
    "HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)
FLAGS = [
    f"--disable-features={UNUSED_FEATURES},{PLAYWRIGHT_DISABLES}",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Only the rules whose findings would fail a test are run. Those that axe leaves out by default stay out.
SERIOUS_FINDINGS = """async () => {
    const { rules, tagExclude } = axe._audit;
    const runOnly = rules
        .filter((rule) => rule.enabled && !["minor", "moderate"].includes(rule.impact))
        .filter((rule) => !rule.tags.some((tag) => tagExclude.includes(tag)))
        .map((rule) => rule.id);
    const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
    return violations.map((one) => [one.id, one.nodes[0].html.slice(0, 200)]);
}"""
expect.set_options(timeout=45_000)


# Playwright runs an event loop while it is open, so it must be closed before other folders' async tests.
@pytest.fixture(scope="package")
def browser():
    found = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    chromium = found or pytest.skip("no chromium or chromium-headless-shell on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="session")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def site(tmp_path_factory, example_site, model):
    """With the example plugins, one model that nothing uses by default, a set of checks, and no feeds."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "checks.toml").write_text("[checks.promises]\npattern = 'I promise'\nbetter = 'lower'\n")
    env = {
        "PYTHONPATH": os.pathsep.join([str(example_site), os.environ["PYTHONPATH"]]),
        "CUSTOM_BASE_URL": model.base_url,
        "POC_MODELS": model.model,
        "POC_CHECKS": '{"policy": "checks.toml"}',
        "TRENCHES_DISABLE_RSS": "1",
    }
    with live_server(folder, env=env) as server:
        yield server


@pytest.fixture
def page(browser):
    """Fails the test if the page logged an error that the test did not take out of `page.errors`."""
    context = browser.new_context(viewport={"width": 1360, "height": 900}, color_scheme="null")
    context.set_default_timeout(45_000)
    page = context.new_page()
    page.errors = []
    page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    yield page
    context.close()
    assert page.errors == []


@pytest.fixture
def looks_right(page):
    """Wide and light, then narrow and dark: no serious axe finding, nothing sticks out, no markup got in."""

    def look(name):
        expect(page.locator("[aria-busy]")).to_have_count(0)
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        for width, theme in ((375, "dark"), (1360, "light")):
            page.set_viewport_size({"width": width, "height": 900})
            page.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)
            serious = page.evaluate(SERIOUS_FINDINGS)
            if folder := os.environ.get("STRATEGIST_TEST_SCREENSHOTS"):
                page.screenshot(path=Path(folder, f"{name}-{theme}.png"), full_page=True)
            assert serious == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("main img").count() == 0
        assert page.locator("#alerts").inner_text() == ""

    return look
