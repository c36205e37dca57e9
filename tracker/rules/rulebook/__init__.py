"""A game that one TOML file defines. docs/rulebooks.md is the format.

reader.py checks a text and makes a `Rulebook` of it, with scripts.py for its scripts. events.py makes an event's class
for each action. rules.py and runner.py hold the rules, and game.py puts it all behind the interface of a game system.
"""
