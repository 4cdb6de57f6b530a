"""Game servers that come with the matchmaker. They need the `http` extra, but no web framework."""
