"""What an NPC's sheet gives to another's event: its attacks, and the modifier of the Fright Check that it calls for.

They are copied in as plain inputs. So each character still folds alone, and the players learn no name from them.
"""

import re
from typing import Annotated

from msgspec import Struct

from tracker.errors import Refusal
from tracker.rules import dice, limits, lists
from tracker.rules.actions import Others
from tracker.rules.events import Values
from tracker.rules.inputs import Input
from tracker.systems.gurps import damage
from tracker.systems.gurps.character import Hero

ATTACK = "attack"


class Wielded(Struct):
    attack: Annotated[str, Input("An attack of whoever has the turn.", "ATTACK", "with", choices="attacks")]
    attacker: Annotated[str, Input("Whose attack it is, if it is not their turn.", "WHO", "from", choices="characters")]


def read_damage(typed: str) -> str:
    """An attack's damage as a sheet keeps it, such as `2d-1(2) cut`."""
    text = limits.folded(limits.text(typed, "damage", limits.NAME)).replace("−", "-").replace("–", "-")
    amount = str(damage.read(text)["amount"])
    if not re.fullmatch("[0-9]{1,4}", amount):
        dice.span(amount)
    return text


ATTACKS = lists.Listing("attack", '"claw=2d-1 cut"', limits.ATTACKS, "DAMAGE", read_damage, in_a_fight=True)


def with_attack(values: Values, others: Others) -> Values:
    """What is typed beside the attack goes before it: the amount that was rolled, or where it hit."""
    given = {key: value for key, value in values.items() if key not in Wielded.__struct_fields__}
    if "attack" not in values:
        if "attacker" in values:
            raise Refusal("--from says whose attack it is, and none is named.", "Name it with --with.", "Give attack=.")
        return given
    attacker = others.one(str(values["attacker"])) if "attacker" in values else others.acting()
    if not attacker:
        raise Refusal("It is nobody's turn.", "Say whose attack it is, with --from WHO.", "Give attacker=.")
    attacks, typed = attacker.listed(ATTACK), str(values["attack"])
    if not (name := lists.find(typed, attacks)):
        raise lists.lacking(attacker.name, ATTACK, typed, attacks, "`--from WHO` takes another's attack.")
    words = limits.folded(" ".join(str(given.pop(key)) for key in ("amount", "type", "location") if key in given))
    said = damage.read(words) if re.match(r"[-+0-9]|d(?![a-z])", words) else damage.where_and_how(words)
    return {"type": "cr", **damage.read(str(attacks[name])), **said, **given}


def with_fright(values: Values, others: Others) -> Values:
    if "mod" in values or not (threat := values.get("threat")):
        return values
    horror = others.npc_called(str(threat))
    return {**values, "mod": horror.fright} if isinstance(horror, Hero) else values
