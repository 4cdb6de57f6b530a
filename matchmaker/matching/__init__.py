"""The rules and the search for matches. Pure: no Redis, no clock."""
