"""The installed Firefox, driven through its own Marionette protocol, on loopback alone."""

import shutil
import tempfile
from contextlib import contextmanager, suppress

from marionette_driver.errors import StaleElementException
from marionette_driver.marionette import Marionette
from support.server import free_port, wait_until

ONLY_LOOPBACK = {"network.dns.disabled": True, "network.proxy.type": 0}


@contextmanager
def firefox(downloads, preferences=None):
    """Files that the page saves go to the folder `downloads`."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Install Firefox."
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    with tempfile.TemporaryDirectory() as workspace:
        browser = Marionette(
            bin=program,
            port=free_port(),
            headless=True,
            workspace=workspace,
            gecko_log=f"{workspace}/firefox.log",
            prefs=ONLY_LOOPBACK | saving | (preferences or {}),
        )
        try:
            browser.start_session()
            browser.set_window_rect(width=1366, height=900)
            yield browser
        finally:
            browser.cleanup()
            browser.instance = None  # Its profile cannot tidy up once Python is exiting.


# Marionette's own ways to find an element stop at shadow roots, and Bokeh gives each part one.
FIND = """const [selector, text] = arguments
const within = (root) => [...root.querySelectorAll("*")].flatMap(
  (part) => [part, ...(part.shadowRoot ? within(part.shadowRoot) : [])])
return within(document).find((part) => part.matches(selector) && part.checkVisibility()
  && part.textContent.includes(text)) ?? null"""


class FirefoxStudent:
    def __init__(self, browser, url, downloads):
        self.browser, self.url, self.downloads = browser, url, downloads

    def open(self, link=""):
        self.browser.navigate(self.url + link)
        self.find("[data-ready]")
        return self.wait()

    def wait(self):
        wait_until(lambda: self._look("[data-busy]", "") is None)
        return self

    def find(self, selector, text=""):
        """The first visible element that has this text, once there is one."""
        return wait_until(lambda: self._look(selector, text))

    def _look(self, selector, text):
        with suppress(StaleElementException):  # It was replaced in that instant.
            return self.browser.execute_script(FIND, [selector, text])
        return False

    def inside(self, element, selector):
        script = "return arguments[0].querySelector(arguments[1])"
        return self.browser.execute_script(script, [element, selector])

    def click(self, selector, text):
        element = self.find(selector, text)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
        element.click()

    def go_to(self, title):
        self.click("nav a", title)
        self.find("h1", title)
        return self.wait()

    def field(self, label):
        return self.inside(self.find(".field", label), "input, textarea")

    def sees_readout(self, label, value):
        self.find("dl > div", f"{label}{value}")

    def upload(self, label, path):
        self.inside(self.find("label", label), "input").send_keys(str(path))

    def download(self, button, pattern):
        self.wait().click("button", button)
        return wait_until(lambda: [f for f in self.downloads.glob(pattern) if f.stat().st_size])[0]
