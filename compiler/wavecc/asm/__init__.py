"""A finished module as assembly text, with its descriptors and metadata."""
