"""The report and the live page, in a real browser."""

import json
import re
import signal
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import Gm
from tracker import Campaign

MARKUP = "</script><img src onerror{{7}}>"


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser):
    opened, problems = browser.new_page(), []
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


def report(gm, page, options="", place=""):
    gm(f"report page.html --force {options}")
    page.goto(Path("page.html").resolve().as_uri() + place)


@contextmanager
def serving(gm, *options):
    with gm.start("--json", "serve", "--port", "0", *options) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]


def status_of(url, **request):
    try:
        return (
            urllib.request.build_opener(urllib.request.ProxyHandler({}))
            .open(urllib.request.Request(url, **request))
            .status
        )
    except urllib.error.HTTPError as error:
        return error.code


def test_the_pools_follow_the_replay_by_mouse_and_keyboard(evening, page):
    report(evening, page)
    replay = page.locator("#s1")
    hp = replay.locator(".face .n").first
    expect(hp).to_have_text("6/10")
    replay.get_by_role("slider").press("Home")
    expect(hp).to_have_text("10/10")
    page.keyboard.press("ArrowRight")
    replay.get_by_label("On one event").click()
    expect(hp).to_have_text("1/10")
    page.keyboard.press("ArrowRight")
    expect(hp).to_have_text("10/10")
    replay.locator("[data-mode=played] li", has_text="takes 4").click()
    expect(hp).to_have_text("6/10")
    replay.get_by_role("button", name="Corrected").click()
    expect(hp).to_have_text("8/10")
    expect(replay.locator("[aria-current]:visible")).to_contain_text("takes 2")
    replay.get_by_role("slider").click(position={"x": 2, "y": 10})
    expect(hp).to_have_text("10/10")


def test_an_event_has_a_link_of_its_own(evening, page):
    report(evening, page, place="#e7")
    expect(page.get_by_role("dialog")).to_contain_text("armour")
    expect(page.locator("#s1 [aria-current]:visible")).to_contain_text("takes 4")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.locator("a.dot[href='#e8']").click()
    expect(page.get_by_role("dialog")).to_contain_text("loses 11 SP")
    expect(page.locator("footer")).to_contain_text(evening.json("seal --players")["seal"])


def test_downtime_does_not_squash_an_evening(gm, page):
    gm("fright ada --roll 14", "wait 1m", "fright ada --roll 16", "wait 1m", "fright ada --roll 16", "rest 3w")
    report(gm, page)
    across = [dot.bounding_box()["x"] for dot in page.locator("a.dot").all()]
    assert len(across) == 3 and min(across[1] - across[0], across[2] - across[1]) > 30
    expect(page.get_by_role("img", name="SP from 10 to 9, lowest 4, maximum 10 to 9")).to_be_visible()
    expect(page.locator(".band-name")).to_have_text(["Shock", "Crisis"])


@pytest.mark.parametrize("system", ["gurps", "prime"])
def test_a_report_needs_no_network_and_fits_a_phone_in_light_and_dark(page, system):
    gm, asked = Gm("demo.db"), []
    gm(f"demo --system {system}", f"character add {'W' * 80}")
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    report(gm, page)
    assert [url.split(":")[0] for url in asked] == ["file"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator(".chart .value").first).to_be_attached()
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(papers) == 2


def test_markup_stays_text_on_both_pages(gm, page):
    gm(
        f"character rename ada '{MARKUP}'",
        f"session start '{MARKUP}'",
        f"fright party '\"{MARKUP}' --note '{MARKUP}' --by '{MARKUP}'",
    )
    report(gm, page)
    with serving(gm) as url:
        for address in (page.url, url):
            page.goto(f"{address}#e6")
            expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
            expect(page.locator(".card h3").first).to_have_text(MARKUP)
            expect(page.locator("img")).to_have_count(0)


def test_the_gms_report_shows_what_the_default_does_not(gm, page):
    gm("character add Ghoul --npc", "note treachery --secret")
    for options, count in (("", 0), ("--gm", 2)):
        report(gm, page, options)
        assert len(set(re.findall("Ghoul|treachery", page.content()))) == count


@pytest.mark.parametrize("sessions", [True, False])
def test_a_long_campaigns_report_goes_back_only_so_far(gm, sessions):
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        for number in range(30):
            if sessions:
                campaign.start_session()
            for _ in range(50):
                campaign.note(f"night-{number}-")
            if sessions:
                campaign.end_session()
    gm("report page.html")
    text = Path("page.html").read_text()
    assert "night-29-" in text and "night-2-" not in text
    if sessions:
        gm("report third.html --session 3")
        assert set(re.findall(r"night-\d+", Path("third.html").read_text())) == {"night-2"}


def test_the_live_page_shows_a_new_event_and_keeps_the_readers_place(evening, page):
    with serving(evening) as url:
        page.goto(url)
        page.locator("#s1").get_by_role("slider").press("Home")
        page.locator("a.dot[href='#e8']").click()
        evening("injure bram 7", "note treachery --secret")
        expect(page.locator(".card", has_text="Bram")).to_contain_text("3/10")
        expect(page.locator("#s1 [aria-current]:visible")).to_contain_text("loses 11")
        expect(page.get_by_role("dialog")).to_contain_text("loses 11")
        assert "treachery" not in page.content()
    expect(page.locator("#live")).to_contain_text("not connected")


def test_the_server_only_reads_and_checks_the_host(gm):
    with serving(gm, "--gm") as url:
        assert url.startswith("http://127.0.0.1:")
        assert status_of(url) == status_of(url, headers={"Host": "localhost:1"}) == 200
        assert status_of(url, headers={"Host": "localhost.example"}) == 403
        assert status_of(url, data=b"x") == 405
        assert status_of(f"{url}?session=9") == 404
        assert "Cannot listen" in gm.refused(f"serve --port {url.split(':')[2][:-1]}")


def test_beyond_this_machine_it_needs_the_token_and_refuses_the_gms_view(gm, page):
    assert "this machine only" in gm.refused("serve --host 0.0.0.0 --gm")
    with serving(gm, "--host", "0.0.0.0") as link:
        url = re.sub("//[^:]+", "//127.0.0.1", link)
        bare = url.partition("?")[0]
        assert [status_of(one) for one in (bare, f"{bare}seal", f"{url}x", url)] == [403, 403, 403, 200]
        page.goto(url)
        gm("injure ada 7")
        expect(page.locator(".card").first).to_contain_text("3/10")
