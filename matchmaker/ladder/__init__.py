"""What a ladder decides without its stored state. Pure: no Redis, no clock."""
