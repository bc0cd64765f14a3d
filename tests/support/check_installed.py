"""Open every page of an installed app: python -m tests.support.check_installed EXECUTABLE"""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support.app_server import DOTS, chromium, new_tab, running_app, visit

PAGES = sorted(path.stem for path in (Path(__file__).parents[2] / "pages").glob("*.py"))


def check(metacog):
    with tempfile.TemporaryDirectory() as folder:
        command = (metacog, "app", "--no-browser", "--port")
        with running_app(Path(folder) / "home", command, cwd=folder) as app, chromium() as browser:
            page = new_tab(browser)
            visit(page, app)
            expect(page.locator(DOTS).first).to_be_visible()
            expect(page.get_by_text("holds simulated data")).to_be_attached()
            # The Deploy button shows only if the wheel lacks the app's settings.
            expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)
            for name in PAGES:
                visit(page, f"{app}/{name}")
        subprocess.run(
            [metacog, "scatter", "Simulated sample", "--chart", "figure.png"],
            cwd=folder,
            check=True,
        )
    # A real model is served from the checkout. Here the wheel must hold all that this needs.
    subprocess.run([metacog, "local-model", "--size", "135M", "--prepare"], check=True)
    print(f"The installed app opened {len(PAGES)} pages.")


if __name__ == "__main__":
    check(sys.argv[1])
