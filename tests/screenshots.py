"""Take the README's screenshot, of the simulated sample: make screenshots"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.app_server import DOTS, chromium, new_tab, running_app, visit

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, running_app(home) as app, chromium() as browser:
        page = new_tab(browser)
        visit(page, f"{app}/scatter")
        expect(page.locator(DOTS).first).to_be_visible()
        page.screenshot(path=Path(__file__).parents[1] / "docs" / "screenshot.png")
