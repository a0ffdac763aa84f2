"""How long each view of the console takes to show: `python -m benchmarks.console LOCOMO`."""

import shutil
import sys
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.corpus import Corpus
from benchmarks.stack import Novaberg, running_novaberg
from benchmarks.timing import medians, print_table
from tests.console.conftest import QUIET

SIZES = {"few": 1_000, "many": 100_000}
ROUNDS = 5
VIEWS = (
    *("chat", "knowledge", "timeline/past", "memory/search", "memory/kzg", "memory/lzg"),
    *("sachlage", "character/mood", "character/nature", "audit/events", "audit/difference"),
    "admin/health",
)
# It counts the page's requests, since a view may load in several steps.
COUNTING = """
const plain = fetch;
window.open_ = 0;
window.fetch = (...given) => (open_++, plain(...given).finally(() => open_--));
"""
SHOWN = """async () => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    for (let calm = 0; calm < 2; ) {
        await frame();
        calm = open_ || document.querySelector(".loading") ? 0 : calm + 1;
    }
}"""


def show(page: Page, view: str) -> None:
    page.evaluate("view => location.hash = `#/${view}`", view)
    page.evaluate(SHOWN)
    if view == "memory/search":
        page.get_by_role("searchbox").fill("When did Caroline go to the support group?")
        page.keyboard.press("Enter")
        page.evaluate(SHOWN)
    assert not page.get_by_role("alert").count(), page.get_by_role("alert").all_inner_texts()


def measure(novaberg: Novaberg, users: tuple[str, str]) -> None:
    api, times = novaberg.api, []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for user in users:
            page = browser.new_page()
            page.add_init_script(COUNTING)
            page.goto(f"{api.url}/#key={api.key}&user={user}&view=kept")
            times.append(medians({view: partial(show, page, view) for view in VIEWS}, ROUNDS))
            page.close()
    few, many = times
    print_table(
        ("view", *(f"ms at {size:,}" for size in SIZES.values()), "ratio"),
        [(v, f"{few[v]:.0f}", f"{many[v]:.0f}", f"{many[v] / few[v]:.1f}") for v in VIEWS],
    )


def main(folder: Path) -> None:
    corpus = Corpus(folder)
    with running_novaberg(connector="none") as novaberg:
        for user, size in SIZES.items():
            novaberg.load(user, corpus.messages(0, size))
        novaberg.api.settle()
        measure(novaberg, ("few", "many"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
