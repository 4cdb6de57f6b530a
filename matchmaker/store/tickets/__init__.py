"""A ticket, from its submit to the end of its wait."""
