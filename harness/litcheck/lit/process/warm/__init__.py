"""Warm tools: each is started once, as a server, and forked for every call."""
