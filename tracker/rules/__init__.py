"""The games: events, dice, game time, and each system's rules. Nothing here does I/O."""
