"""A daemon that hosts real shells and lets scripts and agents drive them while a person watches."""

__version__ = "0.3.0"
