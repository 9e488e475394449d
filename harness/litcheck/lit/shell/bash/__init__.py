"""Suites whose format is `ShTest(True)`: their RUN lines mean what they do in bash."""
