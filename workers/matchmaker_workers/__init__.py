"""The long-running processes: tick loop, dispatcher and RQ jobs."""
