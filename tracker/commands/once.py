"""Recording a request once, however often it is delivered.

A phone on a poor network sends a tap again, and a chat may deliver a message twice. So the front end gives each request
a key. The answer is stored under that key in the command's own transaction, and a retry finds both or neither.
"""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

from msgspec import json

from tracker.commands import queries
from tracker.commands.context import Answer, Asker, Misuse
from tracker.commands.interpreter import VOCABULARY, interpret, told_to
from tracker.errors import Refusal
from tracker.exchange.script import split
lazy from tracker.campaign.api import Campaign

KEY_LENGTH = 200
# An answer's JSON, with its words as `text`.
Reply = dict[str, Any]


def interpret_once(campaign: Campaign, asker: Asker, line: str | list[str], key: str) -> Reply:
    """Like `interpret`, but the same line with the same key gets its first answer again. An empty key is no key."""
    with told_to(asker):
        words = split(line) if isinstance(line, str) else line
        name = next((word.lower() for word in words if word.lower() != "--json"), "")
        declared = VOCABULARY.offered(campaign.system).get(name)
        only_reads = bool(declared and declared.topic == queries.topic.title)
        return once(campaign, asker, key, words, lambda: interpret(campaign, asker, words), only_reads)


def once(
    campaign: Campaign, asker: Asker, key: str, request: object, run: Callable[[], Answer], only_reads: bool = False
) -> Reply:
    """`request` is whatever was asked, as plain data. One that `only_reads` is spared the writer's lock."""
    if len(key) > KEY_LENGTH:
        raise Misuse("The request's key is too long.", f"Keep it to {KEY_LENGTH} characters.")
    if not key:
        return _reply(run())
    whose, digest = asker.seat.name if asker.seat else "", sha256(ascii(request).encode()).hexdigest()
    if only_reads:
        return _earlier(campaign, whose, key, digest) or _reply(run())
    with campaign.transaction():
        if earlier := _earlier(campaign, whose, key, digest):
            return earlier
        writes, reply = campaign.tokens.writes, _reply(run())
        # What changed nothing is safe to run again, and its answer may be long.
        if campaign.tokens.writes != writes:
            campaign.tokens.keep_answer(whose, key, digest, json.encode(reply).decode())
    return reply


def _earlier(campaign: Campaign, whose: str, key: str, digest: str) -> Reply | None:
    if not (found := campaign.tokens.answer(whose, key)):
        return None
    request, answer = found
    # Release 2.0.0 stored an answer without its request.
    if request not in (digest, ""):
        raise Refusal("That key has been used for another request.", "Give each request a key of its own.")
    return json.decode(answer, type=dict)


def _reply(answer: Answer) -> Reply:
    return {**answer.json, "text": answer.text}
