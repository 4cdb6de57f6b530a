"""The 1v1 arena ladder."""
