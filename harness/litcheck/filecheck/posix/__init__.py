"""POSIX extended regexes as LLVM runs them: the leftmost match, then the longest, then each node the longest.

A search looks at `text[start:end]` and returns the boundaries of the nodes: where the match begins, then where each
node ends. Text is Latin-1, so one character is one byte.
"""
