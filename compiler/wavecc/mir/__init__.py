"""Machine IR, its printer and its verifier."""
