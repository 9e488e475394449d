"""What a suite's config says, and which file says it."""
