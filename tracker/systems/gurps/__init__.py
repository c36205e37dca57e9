"""House rules for a GURPS horror campaign. docs/rules.md states them, with each ruling marked."""
