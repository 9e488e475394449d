"""The IR interpreter, whose values stand for every result that the IR allows."""
