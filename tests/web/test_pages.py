"""The report, opened from file:// in a real browser."""

import re
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

from tests.support import Gm, report_text
from tests.web.pages import MARKUP, chosen, report, serving
from tracker import Campaign
from tracker.campaign.read import chronicle
from tracker.web import report as reports

PHONE = {"width": 360, "height": 700}


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def nights(gm, count, notes=3, sessions=True):
    random = Random(1)
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        for number in range(1, count + 1):
            if sessions:
                campaign.start_session()
            for _ in range(notes):
                campaign.note(f"night-{number}- {random.randbytes(200).hex()}")
                campaign.injure("ada", 0)
            if sessions:
                campaign.end_session()


def nights_in(file):
    return {int(number) for number in re.findall(r"night-(\d+)-", report_text(file))}


# The whole campaign.


def test_it_opens_on_the_party_and_leads_to_any_of_sixty_sessions(gm, page):
    nights(gm, 60)
    assert "left out" not in report(gm, page)
    assert nights_in("page.html") == set(range(1, 61))
    expect(page.locator(".card").first.locator(".derived")).to_contain_text("Speed5Move5Dodge8")
    expect(page.locator("footer")).to_contain_text(gm.json("seal --players")["seal"])
    assert gm.json("seal")["seal"] not in report_text("page.html")
    page.locator("#campaign").scroll_into_view_if_needed()
    page.mouse.click(*centre(page.locator(".numbers span", has_text=re.compile("^10$"))))
    expect(page.locator("h1")).to_have_text("Session 10")
    expect(page.locator("#track")).to_contain_text("night-10-")
    page.get_by_role("link", name="Session 9").click()
    expect(page.locator("#track")).to_contain_text("night-9-")
    page.locator("a.home").click()
    page.get_by_role("button", name="Show the 31 earlier").click()
    page.locator("#sessions").get_by_role("link", name=re.compile("^Session 1 ")).click()
    expect(page.locator("#track")).to_contain_text("night-1-")
    page.go_back()
    expect(page.locator("#sessions").get_by_role("link", name=re.compile("^Session 1 "))).to_be_in_viewport()


def test_what_does_not_fit_is_named_with_the_command_that_gives_it(gm, page, monkeypatch):
    monkeypatch.setattr(reports, "MOST_BYTES", 120_000)
    nights(gm, 30, notes=6)
    said = report(gm, page, place="#s1")
    assert Path("page.html").stat().st_size <= 120_000
    held = nights_in("page.html")
    assert held == set(range(min(held), 31)) and f"(sessions 1 to {min(held) - 1}) are left out" in said
    expect(page.locator(".notice")).to_have_text(said[said.index("Events") :].replace("`", ""))
    while until := re.search(r"`report FILE (--until \d+)`", said):
        said = gm(f"report page.html --force {until[1]}")
        assert not held & nights_in("page.html")
        held |= nights_in("page.html")
    assert held == set(range(1, 31))
    assert "no event #9999" in gm.refused("report other.html --until 9999")
    assert not Path("other.html").exists()


def test_a_report_shows_progress_and_lets_the_table_play_on(gm):
    nights(gm, 3)
    seal, told, versions = gm.json("seal --players")["seal"], [], [5]

    def progress(doing, done, total):
        told.append((done, total))
        versions.append(gm.event(f"amend {versions[-1]} --text night-9{done}-"))
        gm(f"character add Zed{done}")

    with Campaign.open(gm.db, progress=progress) as campaign:
        Path("page.html").write_text(reports.make_report(campaign).html)
    assert told == [(done, 4) for done in range(4)]
    assert nights_in("page.html") == {1, 2, 3}
    assert seal in report_text("page.html") and "Zed" not in report_text("page.html")


def test_a_report_of_one_session_opens_on_it(gm, page):
    nights(gm, 4)
    assert "All but session 3 is left out" in report(gm, page, "--session 3")
    expect(page.locator("h1")).to_have_text("Session 3")
    assert nights_in("page.html") == {3}


def test_a_long_stretch_is_divided_and_loses_nothing(gm, page, monkeypatch):
    monkeypatch.setattr(chronicle, "LONGEST", 20)
    nights(gm, 12, sessions=False)
    gm("wait 1h", "injure ada 3", "amend 5 --amount 2")
    with Campaign.open(gm.db) as campaign:
        found = campaign.chronicle()
        chapters = [campaign.chapter(part, found.table.as_of) for part in found.parts]
        for how, corrected in (("played", False), ("corrected", True)):
            whole = campaign.replay(corrected=corrected, players=True)
            assert [step for chapter in chapters for step in getattr(chapter, how).steps] == whole.steps
    report(gm, page, place="#e70")
    expect(page.locator("h1")).to_have_text("Outside any session, part 4")


@pytest.mark.parametrize("view", ["--gm", ""])
def test_a_report_finds_what_the_log_finds(gm, page, view):
    gm("character add 'Inés Ø’Dea'", "session start One", "condition add ada blessed --mod fright=2")
    gm("fright ada 'the “Straße” thing' --roll 11", "lose inés* 7 sp", "note 'a (secret) thing' --secret", "undo 6")
    gm("rest 1h --by Zoë", "session end")
    report(gm, page, view)
    phrases = ("fright", "loses", "LSP", "failed", "ines o'dea", "ZOË", '"strasse"', "thing", "#1", "#6", "0 -> 1", "(")
    for phrase in phrases:
        with Campaign.open(gm.db) as campaign:
            expected = [f"#{line.id}" for line in campaign.log(search=phrase, players=not view)]
        assert expected
        page.get_by_role("searchbox").fill(phrase)
        expect(page.locator("h1")).to_have_text(f"“{phrase}”")
        expect(page.locator("#found .id")).to_have_text(expected[::-1])


def test_it_can_be_narrowed_to_a_character_and_searched(gm, page):
    gm("session start One", "fright ada ghoul --roll 15", "session end", "session start Two")
    gm("fright party Ghoul --roll ada=9,bram=16", "injure bram 3", "note 'a ghoul is near' --secret")
    report(gm, page)
    page.get_by_role("searchbox").press_sequentially("ghoul")
    expect(page.locator("#found .id")).to_have_text(["#9", "#8", "#5"])
    expect(page.locator("#found h3")).to_have_text(["Session 2: Two", "Session 1: One"])
    page.get_by_label("Character").select_option(label="Bram")
    expect(page.locator("#found .id")).to_have_text(["#9"])
    page.get_by_role("link", name="Explain event 9").click()
    page.get_by_role("link", name="See it in its session").click()
    expect(chosen(page)).to_contain_text("Bram makes a Fright Check")
    expect(page.locator("#track")).not_to_contain_text("Ada")
    expect(page.locator(".face strong, .chart h3")).to_have_text(["Bram", "Bram"])
    page.locator("a.home").click()
    expect(page.locator(".card h3")).to_have_text(["Bram"])
    expect(page.locator(".row-name b")).to_have_text(["HP", "FP", "QP", "SP"])


def test_derived_values_show_the_players_nothing_that_a_secret_gave(gm, page):
    gm("character edit ada --dx 18 --secret", "character edit ada --ht 12", "injure ada 10")
    gm("condition add ada slowed --mod move=-1", "condition add bram cursed --mod dodge=-3 --secret")
    for options, ada, bram in (("", "Speed5Move2Dodge4", "Dodge8"), ("--gm", "Speed7Move2Dodge5", "Dodge5")):
        report(gm, page, options)
        expect(page.locator(".derived")).to_contain_text([ada, bram])


# The replay.


def test_the_pools_follow_the_replay_by_mouse_and_keyboard(evening, page):
    report(evening, page, place="#s1")
    hp = page.locator(".face .n").first
    page.get_by_role("slider").press("End")
    expect(hp).to_have_text("6/10")
    page.keyboard.press("Home")
    expect(hp).to_have_text("10/10")
    page.keyboard.press("ArrowRight")
    page.get_by_label("On one event").click()
    expect(hp).to_have_text("1/10")
    page.keyboard.press("ArrowRight")
    expect(hp).to_have_text("10/10")
    page.locator("#track .what", has_text="takes 4").click()
    expect(hp).to_have_text("6/10")
    page.get_by_role("button", name="Corrected").click()
    expect(hp).to_have_text("8/10")
    expect(chosen(page)).to_contain_text("takes 2")
    page.get_by_role("slider").click(position={"x": 2, "y": 10})
    expect(hp).to_have_text("10/10")


@pytest.mark.parametrize("mode", ["As played", "Corrected"])
def test_the_players_replay_has_the_tags_that_the_cards_have(gm, page, mode):
    gm("condition add ada limping", "condition add ada marked --secret", "session start", "condition add ada blessed")
    gm("condition add ada cursed --secret", "injure bram 60", "session end")
    report(gm, page)
    expect(page.locator(".card em")).to_have_text(["limping", "blessed", "dead"])
    report(gm, page, place="#s1")
    page.get_by_role("button", name=mode).click()
    expect(page.locator(".face em")).to_have_text(["limping"])
    page.get_by_role("slider").press("End")
    expect(page.locator(".face em")).to_have_text(["limping", "blessed", "dead"])


def test_a_check_that_an_undo_turned_round_is_flagged(gm, page):
    gm("session start", "condition add ada blessed --mod fright=2", "fright ada --roll 11", "fright bram --roll 11")
    gm("session end", "undo 5")
    report(gm, page, place="#e6")
    expect(page.get_by_role("dialog").locator("em")).to_have_text("passed then, now failed")
    for mode in ("As played", "Corrected"):
        page.get_by_role("button", name=mode).click()
        expect(page.locator(".event", has_text="then,").locator(".id")).to_have_text(["#6"])


def test_an_event_that_is_cited_is_a_link_and_a_number_in_a_note_is_not(gm, page):
    gm("session start", "condition add ada blessed --mod fright=2", "session end", "session start")
    gm("fright ada --roll 11", "injure ada 2 --note 'in room #3'", "undo")
    report(gm, page, place="#s2")
    dialog, undone = page.get_by_role("dialog"), page.locator("[data-key='9']")
    expect(undone.get_by_role("link")).to_have_text(["#9", "#10"])
    undone.get_by_role("link", name="#10").click()
    expect(dialog.locator("h3")).to_contain_text("#10")
    page.get_by_role("link", name="Explain event 8").click()
    dialog.locator("dd", has_text="from #5").get_by_role("link", name="#5").click()
    expect(dialog.locator("h3")).to_contain_text("#5 Ada gains the condition blessed")
    expect(page.locator("h1")).to_have_text("Session 2")


def test_turns_in_which_nothing_happened_fold_away(gm, page):
    gm("session start", "battle start", *["next"] * 6, "injure ada 2")
    report(gm, page, place="#s1")
    expect(page.locator("#track .what", has_text="turn")).to_have_count(1)


# Explanations.


def test_a_sent_link_opens_an_explanation_and_closing_it_keeps_the_place(gm, page):
    nights(gm, 2, notes=20)
    page.set_viewport_size(PHONE)
    report(gm, page, place="#e30")
    expect(page.get_by_role("dialog")).to_contain_text("#30 Ada takes 0")
    expect(page.locator("h1")).to_have_text("Session 1")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("link", name="Explain event 30")).to_be_focused()
    expect(chosen(page)).to_contain_text("#30")
    expect(chosen(page)).to_be_in_viewport()
    report(gm, page, place="#e9999")
    expect(page.locator("h1")).to_contain_text("no such session or event")


def test_marks_are_reached_by_keyboard_and_the_place_is_kept(gm, page):
    gm("session start", "injure bram 1", "injure bram 2", "note between", "injure bram 3")
    page.set_viewport_size(PHONE)
    report(gm, page, place="#s1")
    page.get_by_role("link", name="Explain event 8").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("a.dot[data-event='6']")).to_be_focused()
    top = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_be_focused()
    expect(dialog).to_contain_text("takes 2")
    dialog.get_by_role("button", name="Previous").press("Enter")
    expect(dialog).to_contain_text("takes 1")
    for amount in (2, 3):
        dialog.get_by_role("button", name="Next").press("Enter")
        expect(dialog).to_contain_text(f"takes {amount}")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("#s1$"))
    expect(page.locator("a.dot[data-event='8']")).to_be_focused()
    assert page.evaluate("scrollY") == top > 0


# Charts.


def test_a_tap_on_the_centre_of_any_mark_explains_that_mark(gm, browser):
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        campaign.start_session()
        for move in [campaign.lose, campaign.lose, campaign.heal, campaign.heal] * 32:
            move("ada", 1, "fp")
    with browser.new_context(viewport=PHONE, has_touch=True) as phone:
        page = phone.new_page()
        report(gm, page, place="#s1")
        page.locator(".panel").evaluate("panel => scrollBy(0, panel.getBoundingClientRect().top - 80)")
        # An explanation would cover the chart on a phone, and this is about which one a tap opens.
        page.add_style_tag(content=".explanation { pointer-events: none; }")
        marks = page.locator("a.dot").evaluate_all(
            "all => all.map((a) => [a.dataset.event, a.getBoundingClientRect().toJSON()])"
        )
        assert len(marks) == 128
        for number, box in marks:
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            page.wait_for_selector(f"#explained .dim:text-is('#{number}')", timeout=5_000)


def test_the_losses_of_one_who_joins_late_or_misses_an_evening_stand_under_the_right_session(gm, page):
    gm("session start", "lose ada 1 sp", "session end", "session start", "lose ada 1 sp", "session end")
    gm("session start", "character add Cleo", "lose cleo 4 sp", "session end", "session start", "lose bram 6 sp")
    report(gm, page)
    page.locator("#campaign").scroll_into_view_if_needed()
    for name, number, said in (("Cleo", 3, "lowest 6"), ("Bram", 4, "lowest 4")):
        row, label = page.locator(".panel", has_text=name), page.locator(".numbers span").nth(number - 1)
        # The lowest point of the bars, which is the loss.
        under = row.locator(".fall").evaluate(
            """(path, x) => {
                const box = path.getBBox(), toPage = path.getScreenCTM();
                return path.isPointInFill(new DOMPoint((x - toPage.e) / toPage.a, box.y + box.height - 1));
            }""",
            centre(label)[0],
        )
        assert under
        page.mouse.move(*centre(label))
        expect(page.locator(".pointed")).to_contain_text(f"Session {number}")
        expect(row).to_contain_text(said)


def test_the_longest_gap_keeps_its_label(gm, page):
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        for number in range(1, 31):
            campaign.start_session()
            for length in ["9h"] * 10 + ["3w"] + ["9h"] * 10 if number == 1 else ():
                campaign.lose("ada", 1, "qp")
                campaign.wait(length)
                campaign.heal("ada", 1, "qp")
            campaign.end_session()
            campaign.wait("3w" if number == 2 else "9h")
    page.set_viewport_size(PHONE)
    for place in ("", "#s1"):
        report(gm, page, place=place)
        expect(page.locator(".gap", has_text="+3w")).to_have_count(1)
        assert 0 < page.locator(".gap", has_text="+9h").count() < 20


def test_a_chart_full_of_daily_rolls_is_first_seen_whole(gm, page):
    with Campaign.open(gm.db) as campaign, campaign.transaction():
        campaign.start_session()
        for _ in range(10):
            campaign.injure("ada", 4)
            campaign.rest("4d")
            campaign.roll("ada", mod=10)
    page.set_viewport_size(PHONE)
    report(gm, page, place="#s1")
    marks, chart = page.locator("a.dot"), page.locator("#chart-2")
    chart.scroll_into_view_if_needed()
    assert marks.count() > 30
    expect(marks.first).to_be_in_viewport()
    expect(marks.last).to_be_in_viewport()
    page.get_by_role("button", name="Zoom in on Ada's chart").click()
    expect(marks.last).not_to_be_in_viewport()


def test_a_secret_loss_has_a_mark_with_no_cause(gm, page):
    gm("session start", "fright ada whispers --roll 14 --secret")
    report(gm, page, place="#s1")
    page.locator("a.dot.causeless").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("no cause given.*SP 10 → 8/10"))
    assert "whispers" not in report_text("page.html")


def test_downtime_does_not_squash_an_evening(gm, page):
    gm("fright ada --roll 14", "wait 1m", "fright ada --roll 16", "wait 1m", "fright ada --roll 16", "rest 3w")
    report(gm, page, place="#p1")
    across = [dot.bounding_box()["x"] for dot in page.locator("a.dot").all()]
    assert len(across) == 3 and min(across[1] - across[0], across[2] - across[1]) > 30
    expect(page.get_by_role("img", name="SP from 10 to 9, lowest 4, maximum 10 to 9")).to_be_visible()
    expect(page.locator(".band-name")).to_have_text(["Shock", "Crisis"])


# Any page.


@pytest.mark.parametrize("system", ["gurps", "prime", "percentile", "d20"])
def test_a_report_needs_no_network_and_fits_a_phone_in_light_and_dark(page, system):
    gm, asked = Gm("demo.db"), []
    gm(f"demo --system {system}", f"character add {'W' * 80}")
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size(PHONE)
    for place in ("", "#s1"):
        report(gm, page, place=place)
        expect(page.locator(".chart .value").first).to_be_attached()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert {url.split(":")[0] for url in asked} == {"file"}
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(papers) == 2


def test_a_campaign_with_nobody_in_it_has_a_report(new_file, page):
    report(Gm(new_file()), page)
    expect(page.locator("main")).to_contain_text("Nobody has joined yet")
    page.get_by_role("link", name="Outside any session").click()
    expect(page.locator("#track")).to_contain_text("Test begins")


def test_a_preview_with_no_scripts_still_shows_the_party(gm, browser):
    gm("injure ada 3", "report page.html")
    with browser.new_context(java_script_enabled=False) as preview:
        page = preview.new_page()
        page.goto(Path("page.html").resolve().as_uri())
        assert "Ada: HP 7/10" in page.locator("main").inner_text()


def test_markup_stays_text_on_both_pages(gm, page):
    gm(
        f"character rename ada '{MARKUP}'",
        f"session start '{MARKUP}'",
        f"fright party '\"{MARKUP}' --note '{MARKUP}' --by '{MARKUP}'",
    )
    report(gm, page)
    assert "<img" not in Path("page.html").read_text()
    with serving(gm) as url:
        for address in (page.url, url):
            page.goto(f"{address}#e6")
            expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
            expect(page.locator("img")).to_have_count(0)
            page.locator("a.home").click()
            expect(page.locator(".card h3").first).to_have_text(MARKUP)
            expect(page.locator("img")).to_have_count(0)


def test_the_gms_report_shows_what_the_default_does_not(gm):
    gm("character add Ghoul --npc", "note treachery --secret")
    for options, count in (("", 0), ("--gm", 2)):
        gm(f"report page.html --force {options}")
        assert len(set(re.findall("Ghoul|treachery", report_text("page.html")))) == count
