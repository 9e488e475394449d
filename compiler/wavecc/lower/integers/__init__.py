"""Integer arithmetic of any width."""
