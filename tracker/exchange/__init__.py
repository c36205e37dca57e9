"""Files in and out: scripts, character sheets, and the exported log."""
