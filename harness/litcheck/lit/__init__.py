"""A lit-compatible test runner: configs, discovery, RUN scripts, the shell and reports."""
