"""What the log means: the order of events, their versions, and the fold. Plain data in, plain data out."""
