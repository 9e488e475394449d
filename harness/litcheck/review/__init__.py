"""Says what changed between two versions of a test's checks, without running any tool."""
