"""The report: the page with its data inside it, in compressed blocks that are opened only as they are needed."""

import zlib
from base64 import b64encode
from typing import NamedTuple

import msgspec

from tracker.campaign.answers import Part
from tracker.campaign.api import Campaign
from tracker.campaign.options import Id
from tracker.campaign.read.words import PLAIN
from tracker.campaign.state.timeline import event_number, no_such_event
from tracker.web import data
from tracker.web.page import template
from tracker.wording import pages
from tracker.wording.events import Wording

# What a group chat takes.
MOST_BYTES = 10_000_000
# Room for the tag around a block, and for saying what is left out.
TAG, REMARKS = 60, 2_000
# Putting an event in the report costs as much as folding this many.
COST = 50


class Report(NamedTuple):
    html: str
    # What is left out and how to get it, as the page says it too.
    left_out: list[str]


def _packed(value: object) -> str:
    return b64encode(zlib.compress(msgspec.json.encode(value))).decode()


def make_report(campaign: Campaign, gm: bool = False, session: int | None = None, until: Id | None = None) -> Report:
    found = campaign.chronicle(session, players=not gm)
    words, as_of = Wording(campaign.system, campaign.calendar), found.table.as_of
    last = as_of if until is None else event_number(until)
    if not 1 <= last <= as_of:
        raise no_such_event(last)
    overview = data.overview(words, campaign.name, found, gm)
    party = [(one.name, ", ".join([words.pools(one), *words.standing(one)])) for one in found.table.characters]

    def html(blocks: dict[str, str]) -> str:
        blocks = {"overview": _packed(overview), **blocks}
        return template().render(live=False, name=overview["name"], party=party, blocks=blocks)

    wanted = [part for part in found.parts if part.session.first <= last] or found.parts[:1]
    left_out = [pages.only_session(session, gm)] if session else []
    if later := found.parts[len(wanted) :]:
        left_out.append(pages.came_later(later, gm))
    room = MOST_BYTES - len(html({}).encode()) - REMARKS
    blocks: dict[str, str] = {}

    def blocks_of(part: Part) -> dict[str, str]:
        chapter, first = campaign.chapter(part, as_of, players=not gm), part.session.first
        explained = {number: data.explanation(words, one) for number, one in chapter.explanations.items()}
        return {f"part-{first}": _packed(data.replays(words, chapter)), f"events-{first}": _packed(explained)}

    # The latest come first, so that it is the earliest that are left out.
    cost = COST * (wanted[-1].session.last - wanted[0].session.first)
    for done, both in enumerate(campaign.spread(blocks_of, reversed(wanted), cost)):
        campaign.progress("Writing the report", done, len(wanted))
        room -= sum(len(block) + TAG for block in both.values())
        if room < 0 and blocks:
            left_out.insert(0, pages.did_not_fit(wanted[:-done], MOST_BYTES / 1e6, session, gm))
            break
        blocks |= both
    overview |= {"leftOut": left_out, "opensOn": session, "plain": PLAIN}
    return Report(html(blocks), left_out)
