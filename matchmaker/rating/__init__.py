"""How results move ratings. Pure: no Redis, no clock."""
