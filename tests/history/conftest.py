import pytest


@pytest.fixture
def snapshots_close_together(monkeypatch):
    """So that short campaigns have corrections on both sides of a snapshot, and across pages."""
    for module in ("history.fold", "campaign.state.timeline", "campaign.write.refold"):
        monkeypatch.setattr(f"tracker.{module}.STRIDE", 3)
