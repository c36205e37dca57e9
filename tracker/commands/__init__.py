"""The one interpreter: a campaign, who is asking and a line go in, and an answer comes out."""

from tracker.commands.context import Answer, Asker
from tracker.commands.interpreter import complete, interpret
from tracker.commands.once import interpret_once

__all__ = ["Answer", "Asker", "complete", "interpret", "interpret_once"]
