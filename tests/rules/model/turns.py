"""Whose turn it is, and whose is next. `party` has each character by name, in the order in which they were made."""


def order(party):
    return sorted(party, key=lambda name: (-party[name].speed(), -party[name].sheet["dx"]))


def fighters(party):
    return [name for name in order(party) if party[name].battle is not None]


def so_far(events):
    """The rounds, turns and pauses since the turn order last had nobody in it."""
    fighting, taking_turns, found = set(), set(), []
    for e in sorted(events, key=lambda event: event.place):
        if e.kind == "battle-start":
            fighting.add(e.who)
        elif e.kind in ("turns-join", "next") and e.who in fighting:
            taking_turns.add(e.who)
        elif e.kind == "battle-end":
            fighting.discard(e.who)
            taking_turns.discard(e.who)
        if e.kind in ("round", "next", "turns-pause"):
            found.append(e)
        if not taking_turns:
            found = []
    return found


def current(events):
    """The event of the turn being taken, if there is one."""
    latest = [e for e in so_far(events) if e.kind != "round"][-1:]
    return latest[0] if latest and latest[0].kind == "next" else None


def following(events, party):
    """The fighter and the round of the next turn, or None if nobody can act."""
    able = [name for name in fighters(party) if not party[name].out()]
    turns = [e for e in so_far(events) if e.kind == "next"]
    if not able:
        return None
    if turn := current(events):
        everyone = order(party)
        acted = {(e.who, e.round) for e in turns}
        stayed = {(e.who, e.round) for e in turns if e.place > party[e.who].left_battle}
        for name in able:
            due = everyone.index(name) > everyone.index(turn.who) or (name, turn.round - 1) in stayed
            opened = min(e.origin for e in turns if e.round == turn.round)
            due |= party[name].joined_turns < opened and name not in {who for who, _ in stayed}
            if due and (name, turn.round) not in acted:
                return name, turn.round
    return able[0], turns[-1].round + 1 if turns else 1
