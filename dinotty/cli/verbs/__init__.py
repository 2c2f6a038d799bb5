"""What each verb does. A module is imported only when one of its verbs is used."""
