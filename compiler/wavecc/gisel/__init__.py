"""GlobalISel: passes over the whole function."""
