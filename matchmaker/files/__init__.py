"""Ticket and rating files, as people and spreadsheets save them."""
