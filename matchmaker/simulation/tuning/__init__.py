"""What `matchmaker tune` runs: a search of schedules, with the simulator as its judge."""
