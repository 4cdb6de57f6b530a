"""The long-running processes: tick loop, dispatcher and RQ jobs. `matchmaker worker` is their interface."""
