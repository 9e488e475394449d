"""From IR to machine instructions: what both selectors share."""
