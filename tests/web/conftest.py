import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser):
    opened, problems = browser.new_page(), []
    opened.set_default_timeout(10_000)
    opened.on("pageerror", problems.append)
    opened.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    yield opened
    opened.close()
    assert problems == []


@pytest.fixture
def evening(gm):
    gm("session start One", "injure ada 9", "undo", "injure ada 4", "lose ada 11 sp", "rest 3w", "session end")
    gm("amend 7 --amount 2 --reason armour")
    return gm
