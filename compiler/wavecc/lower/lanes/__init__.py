"""The generic operations that cross lanes."""
