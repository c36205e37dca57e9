"""Commands that record. Each drafts its events, works out their effects, and then writes them all."""
