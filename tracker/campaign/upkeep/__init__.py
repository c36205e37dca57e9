"""Making, checking and copying a campaign as a whole."""
