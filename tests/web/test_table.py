"""The GM's screen and the players' phones, in a browser."""

import json
import re
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import Gm
from tests.web.pages import MARKUP, Table, serving


@pytest.fixture
def screen(browser):
    """Opens a link in a browser of its own."""
    contexts, problems = [], []

    def opened(link, width=1280):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
        page.goto(link)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert problems == []


def idle(page):
    expect(page.locator("body[aria-busy]")).to_have_count(0, timeout=10_000)


def tap(page, *names):
    for name in names:
        where = page.locator("dialog") if page.locator("dialog").is_visible() else page
        where.get_by_role("button", name=name, exact=True).first.click()
        idle(page)


def submit(page, **values):
    for label, value in values.items():
        field = page.locator(f'dialog label:has(> span:text-is("{label}")) input')
        field.check() if value is True else field.fill(value)
    page.locator("dialog .main").click()
    idle(page)


def typed(page, line):
    page.get_by_label("Command", exact=True).fill(line)
    page.keyboard.press("Enter")
    idle(page)


def event(page, text):
    page.locator("aside [data-event]", has_text=text).first.click()
    idle(page)


def test_a_gm_and_two_players_go_through_an_evening(either, screen):
    with Table(either) as table:
        gm = screen(f"{table.url}#token={table.token}")
        tap(gm, "Start session")
        submit(gm, title="Low tide")
        assert gm.url == table.url
        tap(gm, "Seats")
        for name, who in (("Pat", "ada"), ("Sam", "bram")):
            tap(gm, "Add a seat")
            submit(gm, name=name, who=who)
        pat, sam = (screen(link.get_attribute("href"), 390) for link in gm.locator(".seat a").all())
        tap(gm, "Close", "Add character")
        submit(gm, name="Ghoul", npc=True, dx="4")

        for name in ("Ada", "Bram"):
            gm.locator(f"[data-pick={name}]").click()
        tap(gm, "Fright")
        expect(gm.locator("dialog pre")).to_contain_text("would roll against")
        submit(gm, threat="a face", mod="-2", ask=True)
        pat.get_by_label("What the dice showed").fill("14")
        sam.get_by_label("What the dice showed").fill("5")
        tap(sam, "Enter")
        expect(pat.locator("[data-zone=party]")).to_contain_text("SP 9/10")
        tap(pat, "Enter")
        expect(gm.locator("[data-pick=Ada]")).to_contain_text("SP 8/10")

        typed(gm, "cast ada Armor 2 --mod dr=3 --for 1m")
        tap(pat, "Spend", "1 QP", "Cast")
        pat.locator(".shortcuts button").click()
        expect(gm.locator("[data-pick=Ada]")).to_contain_text("QP 5/10")

        typed(gm, "battle start all")
        tap(gm, "Next")
        tap(pat, "Next")
        tap(sam, "Next")
        expect(pat.locator(".turn h2")).to_have_text("Round 1: the GM's turn")
        gm.locator("[data-pick=Bram]").click()
        tap(gm, "Injure")
        submit(gm, amount="4")
        event(sam, "takes 4")
        tap(sam, "Dispute")
        submit(sam, text="I had my shield up")
        event(gm, "shield up")
        tap(gm, "Amend")
        submit(gm, amount="1", reason="so he had")
        expect(gm.locator("dialog pre")).to_contain_text("Dry run")
        assert either.pool("Bram", "hp") == "6/10"
        tap(gm, "Confirm amend")
        expect(sam.locator(".own")).to_contain_text("HP 9/10")
        expect(gm.locator(".disputed")).to_have_count(0)
        event(gm, "casts Armor")
        tap(gm, "Undo")
        submit(gm, reason="no time")
        tap(gm, "Confirm undo")
        expect(pat.locator(".own")).to_contain_text("QP 7/10")
        assert "Ghoul" not in pat.content() + sam.content()
    assert {line["author"] for line in either.json("log")["log"]} == {"gm", "Pat", "Sam"}


def test_a_screen_says_when_it_is_stale_and_a_tap_outlasts_silence_and_a_restart(gm, screen):
    token = gm.json("seat add Pat ada")["token"]
    with Table(gm) as table:
        phone = screen(f"{table.url}#token={token}", 390)
        tap(phone, "Spend")
        table.process.send_signal(signal.SIGSTOP)
        phone.get_by_role("button", name="2 QP").click()
        expect(phone.locator("#warning")).to_contain_text("Not connected", timeout=10_000)
        table.restart()
        expect(phone.locator(".own")).to_contain_text("QP 8/10", timeout=10_000)
        expect(phone.locator("#warning")).to_be_hidden()
        phone.reload()
        expect(phone.locator(".own")).to_contain_text("QP 8/10")


def test_own_pools_and_their_states_fit_a_phone(gm, screen):
    gm("pool add party 'Rounds for the elephant gun' --max 240 --state 'loaded>0'", "pool add party corruption --max 9")
    token = gm.json("seat add Pat ada")["token"]
    gm("session start", "report page.html")
    with Table(gm) as table:
        phone = screen(f"{table.url}#token={token}", 390)
        expect(phone.locator(".own li")).to_have_text("loaded")
        tap(phone, "Spend", "2 Corruption")
        expect(phone.locator(".own")).to_contain_text("Corruption 7/9")
        links = f"{table.url}#token={table.token}", Path("page.html").resolve().as_uri()
        for page in (phone, *(screen(link, 390) for link in links)):
            expect(page.locator(".pool").first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            assert page.locator(".pool").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")


def test_a_tap_whose_answer_is_lost_is_recorded_once(gm, screen):
    token = gm.json("seat add Pat ada")["token"]
    with Table(gm) as table:
        phone = screen(f"{table.url}#token={token}", 390)
        phone.route("**/api/command", lambda route: (route.fetch(), route.abort()), times=1)
        tap(phone, "Spend", "2 QP")
        expect(phone.get_by_role("status")).to_contain_text("QP 10 -> 8/10")
    assert gm.pool("Ada", "qp") == "8/10"


def test_news_keeps_the_readers_place_and_markup_stays_text(gm, screen):
    gm(f"character add '{MARKUP}'", *(f"note {number}" for number in range(40)))
    with Table(gm) as table:
        page = screen(f"{table.url}#token={table.token}")
        card, row = page.locator("[data-pick]").last, page.locator("[data-key='20']")
        row.scroll_into_view_if_needed()
        card.click()
        place = row.bounding_box()
        gm(f"injure '{MARKUP}' 1")
        expect(card).to_contain_text("HP 9/10")
        expect(card).to_be_focused()
        assert row.bounding_box()["y"] == pytest.approx(place["y"], abs=1)
        tap(page, "Heal")
        submit(page, amount="1")
        expect(card).to_contain_text(f"{MARKUP}HP 10/10")
        assert page.locator("img").count() == 0


def test_with_no_campaign_it_starts_one_of_either_system(tmp_path, screen):
    (sheet := tmp_path / "party.csv").write_text("name\nKit\n")
    with Table(gm := Gm(tmp_path / "new.db")) as table:
        page = screen(f"{table.url}#token={table.token}")
        page.get_by_label("system").select_option("prime")
        page.get_by_label("name").fill("Harrow Ford")
        page.get_by_role("button", name="Start the campaign").click()
        expect(page.locator("h1")).to_have_text("Harrow Ford")
        tap(page, "Import sheet")
        page.get_by_label("Sheets", exact=True).set_input_files(sheet)
        expect(page.locator("[data-pick=Kit]")).to_contain_text("Health")
        idle(page)
        page.get_by_label("Command", exact=True).press_sequentially("injure k")
        expect(page.locator("#completions")).to_have_text("Kit")
        page.keyboard.press("Tab")
        page.keyboard.type("1\n")
        expect(page.locator("[data-zone=log]")).to_contain_text("Kit takes 1")
        expect(page.get_by_role("button", name="Fright")).to_have_count(0)
        phone = screen(gm.json("seat add Pat kit")["url"], 390)
        expect(phone.locator(".own")).to_contain_text("Health")


def test_it_opens_a_campaign_that_is_started_at_the_terminal(screen):
    with Table(Gm(None)) as table:
        page = screen(f"{table.url}#token={table.token}")
        expect(page.get_by_role("button", name="Start the campaign")).to_be_visible()
        (gm := Gm("campaign.db"))("init Chapel", "character add Ada")
        expect(page.locator("[data-pick=Ada]")).to_be_visible()
        expect(page.locator("dialog")).to_be_hidden()
        assert gm.json("seat add Pat ada")["url"].startswith(table.url)
        assert table.ask("api/campaign", table.token, {"name": "Again"})[0] == 422


def test_the_link_of_serve_outlives_a_restart(gm):
    tokens = set()
    for _ in range(2):
        with serving(gm, "--host", "0.0.0.0") as link:
            tokens.add(link.partition("?token=")[2])
    assert len(tokens) == 1 and tokens != {""}


@pytest.mark.parametrize("system", ["gurps", "prime", "percentile", "d20"])
def test_the_demo_opens_in_a_fight_with_a_seat(tmp_path, screen, system):
    with Gm(tmp_path / "demo.db").start("--json", "demo", "--table", "--port", "0", "--system", system) as demo:
        try:
            link = json.loads(demo.stdout.readline())["seats"]["Player"]
            phone = screen(re.sub("//[^:]+", "//127.0.0.1", link), 390)
            expect(phone.locator(".turn h2")).to_contain_text("Round")
            expect(phone.locator(".own")).to_have_count(1)
        finally:
            demo.kill()


def test_a_phone_says_what_to_roll_and_the_gm_can_undo_a_players_tap_and_retime(gm, screen):
    token = gm.json("seat add Pat ada")["token"]
    gm("wait 1h", "check ada dx --mod -2 --ask", "fright ada whisper --ask --secret")
    with Table(gm) as table:
        master, phone = screen(f"{table.url}#token={table.token}"), screen(f"{table.url}#token={token}", 390)
        expect(phone.locator(".owed")).to_contain_text("#5 DX, -2")
        expect(master.locator(".owed").last).to_contain_text("#6 whisper secret")
        assert "whisper" not in phone.content()
        tap(phone, "Spend", "1 QP")
        expect(master.locator("[data-pick=Ada]")).to_contain_text("QP 9/10")
        tap(master, "Undo", "Confirm undo")
        expect(phone.locator(".own")).to_contain_text("QP 10/10")
        event(master, "1h")
        tap(master, "Retime")
        submit(master, duration="20m")
        tap(master, "Confirm retime")
        expect(phone.locator("time")).to_have_text("day 1 00:20")


def test_a_private_call_reaches_one_phone(either, screen):
    tokens = [either.json(f"seat add {seat}")["token"] for seat in ("Pat ada", "Sam bram")]
    with Table(either) as table:
        gm, pat, sam = (screen(f"{table.url}#token={token}") for token in (table.token, *tokens))
        expect(sam.locator(".own")).to_be_visible()
        before = table.ask("api/screen", tokens[1])
        gm.locator("[data-pick=Ada]").click()
        tap(gm, "Fright")
        submit(gm, threat="her dead son", private="ada", ask=True)
        expect(pat.locator(".owed")).to_contain_text("her dead son private")
        assert table.ask("api/screen", tokens[1]) == before
        pat.get_by_label("What the dice showed").fill("17")
        tap(pat, "Enter")
        expect(pat.locator("aside [data-event] em")).to_have_text(["private", "private"])
        expect(sam.locator("[data-zone=party]")).not_to_contain_text("SP 10/10")
        assert "dead son" not in sam.content() and table.ask("api/event/4", tokens[1])[0] == 422

        event(gm, "#4")
        tap(gm, "Amend")
        submit(gm, private="bram")
        tap(gm, "Confirm amend")
        expect(sam.locator("aside")).to_contain_text("dead son")
        expect(pat.locator("aside")).not_to_contain_text("dead son")
