"""The part of each function's assembly that carries out the memory model."""

import re

_ACCESS = re.compile(r"(?:global|flat|buffer|scratch)_(load|store|atomic)")
_CONTROL = re.compile(r"buffer_(?:wb|inv|gl)|global_(?:wb|inv)")
_BITS = re.compile(r"\b(?:[gsd]lc|sc[01]|nt|scope:\w+|th:TH_\w+_NT)\b")
_VECTOR_WAIT = re.compile(r"s_wait.*(?:vmcnt\(0\)|(?:vscnt null,|loadcnt\w*|storecnt\w*) 0x0)")


def memory_sequences(assembly):
    """By function: each access with its cache bits, each cache control, and `wait` once vector accesses are done."""
    found = {}
    for name, body in re.findall(r"(?ms)^(\w+): +; @.*?\n(.*?)^\.Lfunc_end", assembly):
        steps = found[name] = []
        for line in map(str.strip, body.splitlines()):
            if access := _ACCESS.match(line):
                steps.append(" ".join([access[1], *sorted(_BITS.findall(line))]))
            elif _CONTROL.match(line):
                steps.append(line)
            elif _VECTOR_WAIT.match(line) and steps[-1:] not in ([], ["wait"]):
                steps.append("wait")
    return found


def is_as_strong(ours, theirs):
    """Whether ours has all their steps in order, with at least their bits."""
    remaining = iter(ours)
    return all(any(set(step.split()) <= set(own.split()) for own in remaining) for step in theirs)
