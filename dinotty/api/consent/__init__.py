"""Holds a call back until the person has allowed it, and gives it its secrets."""
