"""Divides a group into teams, under the rules that depend on the split."""
