"""The rules that combine, legalize and select generic nodes, by subject."""
