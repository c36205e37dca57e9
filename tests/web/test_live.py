"""The live page in a real browser, and the routes behind it."""

import json
import re
import threading
from contextlib import contextmanager
from random import Random

import pytest
from flask import Flask, request
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.campaigns import play, started
from tests.web.pages import chosen, report, serving, status_of
from tracker import Campaign
from tracker.web.changes import change
from tracker.web.history import blueprint


def app_for(campaign, is_gm=lambda: False):
    app = Flask(__name__)
    app.register_blueprint(blueprint(lambda: campaign, is_gm), url_prefix="/history")
    return app


@contextmanager
def mounted(gm, prepare=lambda app: None, is_gm=lambda: False):
    """The blueprint below the root of a server in this process."""
    with Campaign.open(gm.db) as campaign:
        prepare(app := app_for(campaign, is_gm))
        server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.port}/history/"
        finally:
            server.shutdown()
            server.server_close()


@pytest.fixture
def long_evening(gm):
    """Session 1 is open, and has the events from 4 to 304."""
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        campaign.start_session("Long")
        for number in range(100):
            campaign.lose("ada", 1, "fp")
            campaign.heal("ada", 1, "fp")
            campaign.note(f"line {number}", note="and on " * 250 * (number == 0))
    return gm


def test_a_new_event_leaves_scroll_focus_and_the_rest_of_the_page_alone(long_evening, page):
    page.set_viewport_size({"width": 400, "height": 600})
    with mounted(long_evening) as url:
        page.goto(f"{url}#e7")
        expect(page.get_by_role("dialog")).to_contain_text("line 0")
        page.get_by_role("button", name="Zoom in").dispatch_event("click")
        page.get_by_role("slider").focus()
        scrolled = "[...document.querySelectorAll('#track, #chart-2, .explanation .body, html')]"
        page.evaluate(f"{scrolled}.forEach((one) => one.scrollTo(90, 90))")
        place = f"{scrolled}.map((one) => one.scrollTop + one.scrollLeft)"
        page.evaluate("""() => {
            window.removed = 0;
            new MutationObserver((all) => all.forEach((one) => (removed += one.removedNodes.length)))
                .observe(document.body, { childList: true, subtree: true });
        }""")
        assert page.evaluate(place) == [90] * 4
        long_evening("injure ada 2")
        expect(page.locator("#track .event").last).to_contain_text("takes 2")
        assert page.evaluate(place) == [90] * 4
        assert page.evaluate("removed") == 0
        expect(page.get_by_role("slider")).to_be_focused()
        page.keyboard.press("ArrowRight")
        expect(chosen(page)).to_contain_text("#8")


def test_a_drag_and_a_half_typed_search_outlast_an_event(long_evening, page):
    with mounted(long_evening) as url:
        page.goto(f"{url}#s1")
        box = page.get_by_role("slider").bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 15)
        page.mouse.down()
        long_evening("injure ada 2")
        expect(page.locator("#track .event").last).to_contain_text("takes 2")
        page.mouse.move(box["x"], box["y"] + 15)
        page.mouse.up()
        expect(chosen(page)).to_have_text("The start")
        page.get_by_role("searchbox").press_sequentially("line 9")
        expect(page.locator("#found .event")).to_have_count(11)
        long_evening("note sealed")
        expect(page.locator("footer")).to_contain_text(long_evening.json("seal --players")["seal"])
        page.keyboard.type("9")
        expect(page.locator("#found .what")).to_have_text(["Note: line 99"])


def test_only_what_changed_is_sent(long_evening, page):
    sent = []
    with mounted(long_evening, lambda app: app.after_request(lambda r: sent.append(r.content_length) or r)) as url:
        page.goto(f"{url}#s1")
        expect(chosen(page)).to_contain_text("line 99")
        assert max(sent[1:]) > 30_000
        for line in ("injure bram 3", "fright party ghoul", "wait 10m", "undo 8"):
            sent.clear()
            last = long_evening.json(line)["events"][-1]
            expect(chosen(page)).to_contain_text(f"#{last}")
            expect(chosen(page)).to_be_in_viewport()
            # An undo far back changes every pool and mark after it.
            assert sum(sent) < 10_000 or line == "undo 8"
        patched = page.locator("main").inner_html()
        page.reload()
        expect(chosen(page)).to_contain_text(f"#{last}")
        assert re.sub("<[^>]*>", "|", page.locator("main").inner_html()) == re.sub("<[^>]*>", "|", patched)


@pytest.mark.parametrize("mode", ["As played", "Corrected"])
def test_the_place_is_kept_by_event(long_evening, page, mode):
    with mounted(long_evening) as url:
        page.goto(f"{url}#s1")
        page.get_by_role("button", name=mode).click()
        page.get_by_text("Note: line 3", exact=True).click()
        for line in ("note later", "undo 10", "undo 4"):
            long_evening(line)
            expect(page.locator("footer")).to_contain_text(long_evening.json("seal --players")["seal"])
            expect(chosen(page)).to_contain_text("#16")
            expect(chosen(page)).to_be_in_viewport()
        expect(page.locator("h1")).to_have_text("Outside any session")
        page.get_by_role("button", name="Follow the game").click()
        expect(page.locator("#track .event").last).to_have_attribute("aria-current", "step")


def test_a_silent_connection_is_warned_of_in_view_and_the_page_catches_up(evening, page):
    answering = threading.Event()
    answering.set()
    page.set_viewport_size({"width": 360, "height": 500})
    with mounted(evening, lambda app: app.before_request(lambda: answering.wait() and None)) as url:
        page.clock.install()
        page.goto(url)
        expect(page.locator(".kicker")).to_contain_text("live")
        page.locator("footer").scroll_into_view_if_needed()
        # The page's own clock is stopped, and then moved on by just under five seconds.
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
        answering.clear()
        evening("injure bram 7")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.clock.run_for(4_900)
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        expect(page.locator(".kicker")).not_to_contain_text("live")
        answering.set()
        page.clock.resume()
        expect(page.locator(".card", has_text="Bram")).to_contain_text("3/10")
        expect(page.get_by_role("alert")).to_have_count(0)


def test_opening_an_earlier_session_lands_on_it_named(evening, page):
    evening("session start Two", "injure bram 7")
    page.set_viewport_size({"width": 360, "height": 600})
    with mounted(evening) as url:
        page.goto(url)
        expect(page.locator("#latest")).to_contain_text("Bram takes 7")
        page.get_by_role("link", name="Session 1: One").click()
        for _ in ("by its link", "after a reload"):
            expect(page.get_by_role("heading", name="Session 1: One")).to_be_in_viewport()
            expect(page.locator(".face", has_text="Bram")).to_contain_text("HP10/10")
            expect(page).to_have_title("Session 1: One · Test")
            page.reload()


@pytest.mark.parametrize("link", ["?token=sesame", "#token=sesame"])
def test_the_token_leaves_the_address_and_outlasts_a_reload(gm, page, link):
    def admit():
        if request.endpoint != "history.shell" and request.headers.get("Authorization") != "Bearer sesame":
            return "", 401
        return None

    with mounted(gm, lambda app: app.before_request(admit)) as url:
        page.goto(url)
        expect(page.get_by_role("alert")).to_contain_text("This link does not work")
        page.goto(url + link)
        for _ in ("by its link", "after a reload"):
            expect(page.locator(".card h3")).to_have_text(["Ada", "Bram"])
            assert (page.url, page.evaluate("sessionStorage['tracker-token']")) == (url, "sesame")
            page.reload()


def test_a_page_does_not_turn_into_the_gms_by_itself(gm, page):
    gm("character add Ghoul --npc")
    as_gm = threading.Event()
    with mounted(gm, is_gm=as_gm.is_set) as url:
        page.goto(url)
        expect(page.locator(".card")).to_have_count(2)
        as_gm.set()
        expect(page.get_by_role("alert")).to_contain_text("another view")
        assert "Ghoul" not in page.content()


def test_each_request_gets_its_own_view_and_the_shell_holds_nothing(gm):
    gm("character add Ghoul --npc", "note treachery --secret", "injure ada 1")
    hidden = re.compile(f"Ghoul|treachery|{gm.json('seal')['seal'].partition('-')[2][:16]}")
    with Campaign.open(gm.db) as campaign:
        client = app_for(campaign, lambda: "gm" in request.args).test_client()
        assert not re.search("Ada|Test", client.get("/history/?gm").text)
        for path in ("overview?", "part/1?", "event/5?", "search?text=treach&"):
            for_gm = client.get(f"/history/{path}gm")
            assert hidden.search(for_gm.text)
            version = "" if path.startswith("search") else for_gm.json["version"]
            for have in ("", version):
                assert not hidden.search(client.get(f"/history/{path}have={have}").text)
        assert client.get("/history/event/5").text == client.get("/history/event/9").text.replace("9", "5")
        paths = ("part/99", f"part/{10**30}", f"event/{10**30}", "search?most=x", "search?who=ghoul", "search?most=0")
        assert [client.get(f"/history/{path}").status_code for path in paths] == [404] * 3 + [400] * 3


@given(st.integers(0, 10**6), st.sampled_from(["gurps", "prime", "diving"]), st.booleans())
def test_a_chronicle_that_is_brought_up_to_date_is_the_same_as_a_new_one(new_file, seed, system, players):
    with started(new_file(system), seed) as campaign, campaign.transaction():
        random, found = Random(seed), None
        for _ in play(campaign, seed):
            if random.random() < 0.3:
                sessions = campaign.sessions()
                (campaign.end_session if sessions and sessions[-1].open else campaign.start_session)()
            if random.random() < 0.4:
                found = campaign.chronicle(players=players, earlier=found)
                assert found == campaign.chronicle(players=players)


def test_the_script_applies_any_change_that_the_server_describes(gm, page):
    random = Random(1)

    def value(depth):
        kind = random.randrange(4 if depth else 2)
        if kind < 2:
            return random.choice([None, 0, 2, "a"])
        items = [value(depth - 1) for _ in range(random.randrange(4))]
        return items if kind == 2 else dict(zip(random.sample("abcd", 4), items, strict=False))

    pairs = [(value(3), value(3)) for _ in range(3000)]
    report(gm, page)
    cases = json.dumps([(old, change(old, new)) for old, new in pairs])
    applied = page.evaluate("(cases) => JSON.stringify(JSON.parse(cases).map((one) => changed(...one)))", cases)
    assert applied == json.dumps([new for _, new in pairs], separators=(",", ":"))


def test_the_server_only_reads_and_needs_its_own_token_on_this_machine_too(gm):
    with serving(gm) as players_link, serving(gm, "--gm") as link:
        (url, own), (players_url, players) = link.split("?"), players_link.split("?")
        assert url.startswith("http://127.0.0.1:")
        # A proxy sends the address that it forwards to as the Host, or else its own public name.
        for headers in ({}, {"Host": "table.example"}):
            statuses = [status_of(f"{url}overview?{token}", headers=headers) for token in ("", "token=", players, own)]
            assert statuses == [403, 403, 403, 200]
        assert status_of(f"{players_url}overview") == 403
        assert status_of(link, data=b"x") == 405
        assert "Cannot listen" in gm.refused(f"serve --port {url.split(':')[2][:-1]}")


def test_beyond_this_machine_it_needs_the_token_and_refuses_the_gms_view(gm, page):
    assert "this machine only" in gm.refused("serve --host 0.0.0.0 --gm")
    with serving(gm, "--host", "0.0.0.0") as link:
        url = re.sub("//[^:]+", "//127.0.0.1", link)
        bare = url.partition("?")[0]
        paths = ("overview", "part/1", "event/1", "search", "overview?token=x")
        assert [status_of(bare + path) for path in paths] == [403] * 5
        page.goto(url)
        gm("injure ada 7")
        expect(page.locator(".card").first).to_contain_text("3/10")
    expect(page.get_by_role("alert")).to_contain_text("Not connected", timeout=10_000)
