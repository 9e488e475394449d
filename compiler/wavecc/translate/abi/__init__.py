"""Where arguments and results travel, and what a function finds in its registers when it starts."""
