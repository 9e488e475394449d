"""From allocated machine IR to assembly."""
