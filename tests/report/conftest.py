"""Chromium and Firefox behind one small interface. Each starts once, and opens only the files that the tests write."""

import shlex
import shutil
import socket
import time
from pathlib import Path

import pytest

import arm
import arm.report
from arm.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"


class Page:
    """What a reader can do and see. A subclass adds `open`, `js`, `click`, `type`, `press`, `resize`, `download`."""

    def each(self, selector, value="it.innerText"):
        return self.js(f"[...document.querySelectorAll({selector!r})].map((it) => {value})")

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector)]

    def seen(self, selector):
        """Scroll to some elements and return their texts. The plot and the graph are laid out only once in sight."""
        self.each(selector, "it.scrollIntoView()")
        self.until(lambda: any(self.texts(selector)))
        return self.texts(selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def rows(self):
        """Return the table's rows, each as its cells by their headings."""
        names = self.each("thead tr:last-child th", "it.dataset.name ?? 'note'")
        rows = self.each("tbody tr", "[...it.cells].map((cell) => cell.innerText)")
        return [dict(zip(names, cells, strict=True)) for cells in rows]

    def ask(self, **fields):
        for name, text in fields.items():
            self.type(f"[name={name}]", str(text))

    def focused(self, selector):
        return self.js(f"document.activeElement.matches({selector!r})")

    def in_view(self, selector):
        box = self.each(selector, "it.getBoundingClientRect().toJSON()")[0]
        return box["height"] > 0 and box["bottom"] > 0 and box["top"] < self.js("innerHeight")

    def back(self):
        self.js("history.back()")
        self.until(lambda: self.js("history.state.view.chosen") is None and not self.focused("#status, #product"))

    def until(self, done):
        deadline = time.monotonic() + 20
        while not done():
            assert time.monotonic() < deadline
            time.sleep(0.02)


class Chromium(Page):
    """It is offline, and notes any error in the page, dialog or request for another file."""

    def __init__(self, browser):
        self.tab, self.faults = browser.new_page(offline=True), []
        for event in ("pageerror", "console", "dialog"):
            self.tab.on(event, lambda fault: self.faults.append(fault))
        self.tab.on("request", lambda request: request.is_navigation_request() or self.faults.append(request.url))
        self.js, self.click, self.type = self.tab.evaluate, self.tab.click, self.tab.fill
        self.press = self.tab.keyboard.press

    def open(self, path):
        self.tab.goto(path.as_uri())
        return self

    def resize(self, width):
        self.tab.set_viewport_size({"width": width, "height": 800})

    def download(self):
        with self.tab.expect_download() as started:
            self.click("#download")
        return started.value.path().read_bytes()


class Firefox(Page):
    """Driven by Marionette, which is built into every Firefox."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.faults = driver, downloads, []

    def _found(self, selector):
        return self.driver.find_element("css selector", selector)

    def open(self, path):
        self.driver.navigate(path.as_uri())
        return self

    def js(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, selector):
        self.each(selector, "it.scrollIntoView({ block: 'center' })")
        self.driver.actions.sequence("pointer", "mouse").click(self._found(selector)).perform()

    def type(self, selector, text):
        field = self._found(selector)
        field.clear()
        field.send_keys(text)

    def press(self, key):
        code = {"Enter": "\ue006", "Tab": "\ue004", "ArrowLeft": "\ue012", "ArrowRight": "\ue014"}[key]
        self.driver.actions.sequence("key", "keyboard").key_down(code).key_up(code).perform()

    def resize(self, width):
        """A window of Firefox has a least width, which is within the layout for phones."""
        self.driver.set_window_rect(width=width, height=900)

    def download(self):
        file = self.downloads / "rules.csv"
        file.unlink(missing_ok=True)
        self.click("#download")
        self.until(lambda: file.exists() and file.stat().st_size and not list(self.downloads.glob("*.part")))
        return file.read_bytes()


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on the path")


@pytest.fixture(scope="package")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = _program("chromium", "chromium-browser")
    with playwright.sync_playwright() as driver:
        yield Chromium(driver.chromium.launch(executable_path=program))


@pytest.fixture(scope="package")
def firefox(tmp_path_factory):
    marionette = pytest.importorskip("marionette_driver.marionette", reason="needs marionette-driver")
    program, folder = _program("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    settings["browser.download.alwaysOpenPanel"] = False
    driver = marionette.Marionette(
        bin=program, port=port, headless=True, prefs=settings, workspace=str(folder), gecko_log=str(folder / "log")
    )
    try:
        driver.start_session()
        yield Firefox(driver, folder)
    finally:
        driver.cleanup()


def _in_use(browser):
    browser.resize(1200)
    browser.faults.clear()
    yield browser
    assert not browser.faults


@pytest.fixture(params=["chromium", "firefox"])
def either(request):
    """Each browser in turn, for what depends on the browser."""
    yield from _in_use(request.getfixturevalue(request.param))


@pytest.fixture
def browser(chromium):
    """One browser, for what the page says."""
    yield from _in_use(chromium)


@pytest.fixture
def written(tmp_path):
    """Write a report on baskets, with the rules of these thresholds unless others are given."""

    def write(source, support=0.1, rules=None, **options):
        baskets, path = arm.read(source), tmp_path / "report.html"
        rules = arm.mine(baskets, support).rules() if rules is None else rules
        arm.report.write(rules, path, **{"baskets": baskets} | options)
        return path

    return write


def _commanded(folder, *words):
    assert main(["report", *map(str, words), "-o", str(folder / "report.html")]) == 0
    return folder / "report.html"


@pytest.fixture(scope="package")
def sales(tmp_path_factory):
    """The report on the example sales, with amounts, groups and a later quarter."""
    asked = "--amount", "Quantity * UnitPrice", "--group", "Store", f"--evaluate={EXAMPLES / 'sales_later.csv'}"
    return _commanded(tmp_path_factory.mktemp("sales"), EXAMPLES / "sales.csv", "--drop", "carrier bag", *asked)


@pytest.fixture(scope="package")
def groceries(tmp_path_factory, data_dir):
    thresholds = "--min-support", 0.001, "--min-confidence", 0.5
    return _commanded(tmp_path_factory.mktemp("groceries"), data_dir / "groceries.csv", *thresholds)


@pytest.fixture
def run_arm(tmp_path, monkeypatch):
    """Run a command in a folder of its own, given its words or else the whole line."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        assert main(shlex.split(words[0])[1:] if len(words) == 1 else list(map(str, words))) == 0

    return run
