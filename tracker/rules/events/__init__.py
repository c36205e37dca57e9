"""The events that every game system shares.

An event holds inputs only. Results are derived, so that a correction runs through everything after it. `kind` and
`version` name it in the log; its fields and their defaults are part of the stored format.
"""

from tracker.rules.events.base import *  # noqa: F403
from tracker.rules.events.campaign import *  # noqa: F403
from tracker.rules.events.characters import *  # noqa: F403
from tracker.rules.events.conditions import *  # noqa: F403
from tracker.rules.events.corrections import *  # noqa: F403
from tracker.rules.events.play import *  # noqa: F403
