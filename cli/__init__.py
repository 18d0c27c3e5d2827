"""The `fooled` command: its arguments, and what it prints."""
