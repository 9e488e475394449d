"""The passes that take allocated machine IR to real instructions."""
