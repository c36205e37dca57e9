"""What time brings, in closed form: ten years cost what ten minutes do.

Each pool or timed roll has a count of the seconds for which its need has been met. A timed roll changes nothing until
its result comes, and a result is an event of the timeline. So a stretch between two events never holds a surprise: the
rolls in it are just owed, as one range. Their counts keep running past each roll, which tells `retime` which of a
series a roll is.
"""

from bisect import insort
from operator import attrgetter

from tracker.rules.character import Character, Owed


def points(room: int, count: int, start: int, end: int, each: int, amount: int = 1) -> tuple[int, int, int]:
    """For a pool that moves by `amount` in `each` so many seconds, and has `room` for so much.

    Returns how far it moves, its new count, and when it last moved.
    """
    steps, left = divmod(count + end - start, each)
    if steps * amount >= room:
        return room, 0, start - count + -(-room // amount) * each
    return steps * amount, left, end - left


def owe_in_time(c: Character, check: str, count: int, start: int, end: int, each: int, through: int = 0) -> int:
    """Owes a roll each time that the count comes round, and returns the new count.

    What is owed stays in the order of time, so that it is the same however the time was divided.
    """
    total = count + end - start
    if due := total // each - count // each:
        first = start + each - count % each
        last = next((owed for owed in reversed(c.owed) if owed.check == check and not owed.cause), None)
        if last and (last.last + each, last.through, last.every) == (first, through, each):
            last.count += due
        else:
            insort(c.owed, Owed(check, first, 0, due, through, each), key=attrgetter("time"))
    return total
