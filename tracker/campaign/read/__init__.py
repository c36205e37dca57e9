"""Questions put to a campaign, and the GM's and the players' views of the answers."""
