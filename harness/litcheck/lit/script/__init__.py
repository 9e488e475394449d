"""A test's directives, and the shell text that its RUN lines expand to."""
