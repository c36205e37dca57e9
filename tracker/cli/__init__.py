"""The terminal: single commands, the prompt and scripts, and the commands that name files."""
