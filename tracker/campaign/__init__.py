"""The public API: lock, load, decide, append, commit. `api.Campaign` gathers it."""
