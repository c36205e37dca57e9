"""A seat's readings are bounded, and the GM's are not."""

import pytest

from tracker import Campaign, Refusal
from tracker.commands import Asker, bounds, interpret


def test_a_seats_log_stops_at_the_latest_thousand(gm):
    with Campaign.open(gm.db) as campaign:
        pat = Asker(seat=campaign.add_seat("Pat", "ada"))
        with campaign.transaction():
            for _ in range(1_010):
                campaign.note("on")
        answer = interpret(campaign, pat, "log --limit 100000")
        assert [line["id"] for line in answer.json["log"]] == list(range(14, 1_014))
        assert answer.text.startswith("These are the latest 1,000: --session")
        assert len(interpret(campaign, pat, "log --limit 300").json["log"]) == 300
        assert len(interpret(campaign, Asker(), "log --limit 100000").json["log"]) == 1_013


@pytest.mark.parametrize("line", ["audit party", "stats", "log --state dead", "replay", "recap"])
def test_a_seat_reads_a_long_history_one_short_session_at_a_time(gm, line, monkeypatch):
    gm("session start", "injure ada 1", "session end", "session start", *["note on"] * 3)
    monkeypatch.setattr(bounds, "SUMMED", 3)
    monkeypatch.setattr(bounds, "REPLAYED", 3)
    narrowed = line if line in ("replay", "recap") else f"{line} --session"
    with Campaign.open(gm.db) as campaign:
        pat = Asker(seat=campaign.add_seat("Pat", "ada"))
        for long in (line, f"{narrowed} 2"):
            with pytest.raises(Refusal, match="more than a seat can read"):
                interpret(campaign, pat, long)
            assert interpret(campaign, Asker(), long).text
        assert interpret(campaign, pat, f"{narrowed} 1").text
