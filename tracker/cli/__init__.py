"""The command line: parsing and showing, and no rules."""
