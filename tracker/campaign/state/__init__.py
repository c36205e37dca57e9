"""An open campaign, and how things stand in it: the connection, the timeline, and the projections."""
