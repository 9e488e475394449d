"""The graph of generic nodes that both selectors rewrite, and the language of its rules."""
