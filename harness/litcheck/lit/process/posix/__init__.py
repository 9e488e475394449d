"""Linux, macOS and the other POSIX systems."""
