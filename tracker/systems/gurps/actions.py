"""What can be done in `gurps`: the rule for each event, and the command that records it."""

from msgspec.structs import asdict

from tracker.rules import events as ev
from tracker.rules import turns
from tracker.rules.actions import Action, Forecast, Rule
from tracker.rules.owed import kill, waive
from tracker.rules.words import either
from tracker.systems.gurps import checks, damage, fight, forecast, fright, harm, monsters, owed, recovery, sheet, wounds
from tracker.systems.gurps import events as own
from tracker.systems.gurps.character import Hero

RULES: list[Rule[Hero]] = [
    Rule(ev.CharacterAdded, sheet.join),
    Rule(ev.SheetEdited, sheet.edit),
    Rule(ev.Healed, sheet.heal),
    Rule(ev.PoolSet, sheet.set_pool),
    Rule(ev.RuleSet, sheet.set_rule),
    Rule(ev.EditionBegun, sheet.begin_edition),
    Rule(own.Frightened, fright.fright),
    Rule(own.FrightCalled, fright.call_fright),
    Rule(own.Tested, checks.test),
    Rule(own.CheckChosen, checks.test),
    Rule(own.CheckCalled, checks.call),
    Rule(own.Strained, fright.strain),
    Rule(own.FugueEntered, fright.fugue),
    Rule(own.FugueChosen, fright.fugue),
    Rule(ev.ConditionRemoved, harm.remove_condition),
    Rule(own.Injured, wounds.injure),
    Rule(own.Attacked, wounds.injure),
    Rule(ev.Killed, kill),
    Rule(own.SpellCast, harm.cast),
    Rule(own.Maintained, harm.cast),
    Rule(own.Spent, harm.lose),
    Rule(own.Lost, harm.lose),
    Rule(own.Scarred, harm.scar),
    Rule(turns.BattleStarted, fight.start_battle),
    Rule(own.BattleEnded, fight.end_battle),
    Rule(turns.TurnsJoined, turns.join),
    Rule(turns.TurnTaken, fight.take_turn),
    Rule(turns.RoundEnded, fight.end_round),
    Rule(own.DreadEntered, harm.enter_dread),
    Rule(own.DreadLeft, harm.leave_dread),
    Rule(own.Rested, recovery.rest),
    Rule(own.Indulged, recovery.indulge),
    Rule(own.Rolled, owed.settle),
    Rule(own.RolledV2, owed.settle),
    Rule(own.Waived, waive),
]

GROUPS = {
    "dread": "Enter or leave a place of dread, where nothing recovers.",
    "battle": "Start or end a battle. Its end costs SP.",
}

ACTIONS = [
    Action(
        own.Frightened,
        "who [threat]",
        "Make a Fright Check. Exposure to the threat is counted from the log.",
        "fright ada,bram ghoul --mod -2 --dark --roll ada=13\nfright party ghoul --ask",
        asks=own.FrightCalled,
        copies=monsters.with_fright,
        forecast=Forecast(
            "odds",
            "Show the exact chances of a Fright Check, before calling for it.",
            "odds party ghoul --mod -2 --dark",
            forecast.odds,
        ),
    ),
    Action(
        own.Attacked,
        "who [amount] [type] [location...]",
        f"""Deal damage to HP: an attack as a sheet states it, or a plain number.

        With a type, a divisor or a location, the sheet's DR counts. TYPE is {either(damage.TYPES)}. LOCATION is
        {either([*damage.LOCATIONS, "random"])}.

        With --with, the attack gives the damage. An AMOUNT is then what its dice came to.
        """,
        'injure bram 2d+1 cut neck\ninjure ghoul "1d-2(2) imp" random\ninjure ghoul 8,9,7 pi\ninjure ada 3\n'
        "injure ada neck --with claw",
        copies=monsters.with_attack,
        sources=monsters.Wielded,
    ),
    Action(ev.Killed, "who", "Declare a death.", "kill ghoul"),
    Action(
        own.SpellCast,
        "who name amount",
        "Cast a spell for QP. With --mod or --for, it puts a condition of its name on the target.",
        "cast ines Armor 3 --on bram --mod dr=3 --for 1m",
        single=True,
        second=ev.ConditionAdded,
        players=("on", "mod", "for"),
    ),
    Action(
        own.Maintained,
        "who name [amount]",
        "Pay again for a caster's latest casting of a spell, by default what they last paid, and renew it.",
        "maintain ines armor 2",
        single=True,
        renews=own.SpellCast,
        players=(),
    ),
    Action(
        own.Spent,
        "who amount pool",
        "Spend fp, qp or an own pool by choice. Only FP can be overspent.",
        "spend ines 3 qp\nspend ada 3fp",
        players=(),
    ),
    Action(
        own.Lost, "who amount pool", "Impose a loss of sp, fp, qp or an own pool.", "lose party 1d sp --except bram"
    ),
    Action(own.Scarred, "who amount", "Give LSP, which lowers maximum SP.", "scar ada 1"),
    Action(
        ev.Healed,
        "who amount [pool]",
        "Restore HP, or the pool named. For lsp, shed it.",
        "heal bram 1d\nheal bram full\nheal ada 1 lsp",
    ),
    Action(ev.PoolSet, "who pool", "Override a pool. It causes no LSP and no rolls.", "set ada sp --to -2"),
    Action(
        own.Rested,
        "seconds [who]",
        "Rest for a while, or until a time. The clock moves on once.",
        "rest 8h --except bram\nrest until 7am\nrest 20m ada --no-wait",
        default_who="party",
    ),
    Action(
        own.Indulged, "who [what...]", "Record an indulgence, which may give 1 SP.", "indulge ada brandy", players=()
    ),
    Action(
        own.DreadEntered,
        "[who]",
        "Enter a place of dread (default: the party).",
        'dread enter --place "The crypt"',
        default_who="party",
    ),
    Action(
        own.DreadLeft,
        "[who]",
        "Leave a place of dread (default: the party).",
        "dread leave ada",
        default_who="party",
        passes_over=True,
    ),
    Action(
        turns.BattleStarted, "[who]", "Start a battle (default: the party).", "battle start all", default_who="party"
    ),
    Action(
        own.BattleEnded,
        "[who]",
        "End a battle (default: for all who are fighting).",
        "battle end --extra 1",
        nobody=turns.NOBODY,
        passes_over=True,
    ),
    Action(
        own.RolledV2,
        "who",
        "Settle rolls owed: the oldest with --roll, or else all of them.",
        "roll party\nroll ada --kind breaking --roll 9 --die 4",
        players=("roll", "kind", "die"),
    ),
    Action(own.Waived, "who", "Drop rolls owed.", "waive party --kind healing", passes_over=True),
    Action(
        own.FugueEntered,
        "who",
        "In Crisis, do nothing: a fugue in place of the Crisis rolls.",
        "fugue bram",
        from_seat=lambda event, hidden: own.FugueChosen(hidden),
        players=(),
    ),
    Action(
        own.Strained,
        "who",
        "In Crisis, act under stress for a second: a Will roll.",
        "strain bram --roll 9",
        players=("roll",),
    ),
    Action(
        own.Tested,
        "who check [target]",
        """Make any other roll, with the penalty for Shock or Crisis.

        KIND is a skill or a self-control number on the sheet, bsm or bsr; or self-control, focus, skill, influence or
        steady-hands, with a TARGET; or intrusion, against Will; or st, dx, iq, ht, will, per, qn or dodge, against the
        sheet and with no such penalty. A modifier may follow it, as in ht-2.
        """,
        "check party search\ncheck ada skill 14 --roll 11\ncheck party intrusion\ncheck bram ht-2",
        reads=checks.read,
        asks=own.CheckCalled,
        from_seat=lambda event, hidden: own.CheckChosen(**asdict(event)),
        players=("roll", "mod", "focused"),
    ),
    Action(
        ev.ConditionAdded,
        "who name",
        "Add a condition, or replace one of the same name.",
        "condition add ada blessed --mod fright=1 --for 1h",
        defaults=fight.usual_modifiers,
    ),
    Action(
        ev.ConditionRemoved,
        "who name",
        "Remove a condition, or afflicted, fugue, lasting-damage, mortally-wounded or dead.",
        "condition remove ada blessed\ncondition remove bram stunned prone",
        passes_over=True,
    ),
    Action(
        ev.RuleSet,
        "name value",
        "Change a house rule, from this game time on.",
        "rules set rule-of-14 fail-only\nrules set fp-every 5m --at 'day 1 00:00' --dry-run",
        topic="Setting up",
    ),
]
