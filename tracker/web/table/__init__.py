"""`tracker table`: the GM's screen, the players' phones, and the HTTP API under both."""
