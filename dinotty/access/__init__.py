"""Who may do what: tokens, capabilities, sessions and the audit log."""
