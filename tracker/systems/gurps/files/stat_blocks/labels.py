"""The labels in a stat block: those of its values, and its headings."""

import re

from tracker.systems.gurps.sheet import ATTRIBUTES, FIELDS, POOLS

KEYS = {
    label.casefold(): key for key in (*ATTRIBUTES, *POOLS) for label in (key, FIELDS[key].label, *FIELDS[key].aliases)
}
LABEL = "|".join(sorted(KEYS, key=len, reverse=True))
# After a colon, whatever follows is the value, so that a wrong one is refused and not passed over.
WITH_COLON = (
    rf"(?P<label>{LABEL}) ?[:=] ?(?!(?:{LABEL}) ?[:=])(?P<value>[^\s;\[(]*?)(?=[,.*†]{{0,3}}(?:[\s;\[(]|$)|,[a-z])"
)
# Without one, a label that follows a word is part of a sentence, and `HT-2` is a roll.
NUMBER_OR_DASH = r"[0-9]+(?:[-–.,/][0-9]+)*[a-z]?\b|(?:[-–—]|n/a)(?! ?[0-9])"
WITHOUT_COLON = rf"(?:(?<![a-z] )|(?<=n/a ))(?P<bare>{LABEL})\s?(?P<plain>{NUMBER_OR_DASH})"
VALUE = re.compile(rf"\b(?<!lifting )(?<!striking )(?<!arm )(?:{WITH_COLON}|{WITHOUT_COLON})", re.IGNORECASE)
OTHER_LABEL = "(?:basic |ground )?(?:speed|move)|dodge|parry|block|sm"
OTHER_VALUE = re.compile(
    rf"\b(?:(?<![a-z] )|(?<=n/a ))(?P<label>{OTHER_LABEL})(?: ?[:=])?\s?"
    r"(?P<value>[-+]?[0-9]{1,4}(?:[.,][0-9]{1,2})?|[-–—]|n/a|none)",
    re.IGNORECASE,
)
TRAIT_HEADINGS = ("traits", "advantages", "disadvantages", "perks", "quirks", "features")
SKILL_HEADINGS = ("skills", "techniques", "spells")
HEADING = re.compile(
    rf"(?:^|(?<=[.;] ))({'|'.join(TRAIT_HEADINGS + SKILL_HEADINGS)}|class|notes?|equipment|gear) ?(?::|$)",
    re.IGNORECASE | re.MULTILINE,
)


def values(text: str) -> list[tuple[str, str]]:
    found = VALUE.finditer(text)
    return [
        (KEYS.get((one["label"] or one["bare"]).casefold(), ""), one["value"] or one["plain"] or "") for one in found
    ]
