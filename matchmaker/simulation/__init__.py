"""What `matchmaker simulate` runs: the real client and scripts, on made-up traffic and a virtual clock."""
