"""The shell that runs RUN lines."""
