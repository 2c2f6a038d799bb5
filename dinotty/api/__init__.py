"""The catalog: every method and event, typed, with its capability, declared once."""
