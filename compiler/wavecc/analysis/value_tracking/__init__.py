"""Questions about an IR value, answered by a walk of bounded depth over its operands and the conditions in force."""
