"""Eight prime stats. docs/rules.md states the rules, with each ruling marked."""
