"""Fills the teams of one match under one case, depth first."""
