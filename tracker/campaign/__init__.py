"""The public API. `api.Campaign` is its one class, and the four packages here do its work."""
