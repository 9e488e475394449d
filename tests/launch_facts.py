"""What assembly tells the driver, field by field, to compare two compilers."""

import re

# Each compiler asks for the registers and the stack that its own code needs.
OWN_CHOICE = re.compile(
    r"next_free_|accum_offset|reserve_|[sva]gpr_(spill_)?count|user_sgpr_|system_[sv]gpr_|private_segment|inst_pref_size"
    r"|uses_dynamic_stack|round_robin|scratch_|stack_|RSRC[12]"
)


def launch_facts(assembly):
    """Keyed by kernel and field. Metadata is YAML of one field a line, so indentation gives each its path."""
    facts = {}
    for kernel, body in re.findall(r"(?s)\.amdhsa_kernel (\S+)\n(.*?)\.end_amdhsa_kernel", assembly):
        facts |= {(kernel, name): value for name, value in re.findall(r"\.amdhsa_(\w+) (.*)", body)}
    facts |= {
        ("", name): value for name, value in re.findall(r"\.(amdgcn_target|amdhsa_code_object_version) (.*)", assembly)
    }
    for text in re.findall(r"(?s)\n---\n(.*?)\n\.\.\.\n", assembly):
        for entry in re.split(r"\n(?=  - \.|\w)", text):
            name = re.search(r"(?m)^    \.name: +(.*)", entry)
            facts |= _fields(name[1] if name else "", entry)
    return {key: value for key, value in facts.items() if not OWN_CHOICE.search(key[1])}


def _fields(owner, entry):
    fields, path, counts = {}, [], {}
    for line in entry.splitlines():
        indent, dash, key, value = re.fullmatch(r"( *)(- )?(?:('[^']*'|[\w.]+):(?= |$))? *(.*)", line).groups()
        path = [step for step in path if step[0] < len(indent)]
        if dash:
            counts[str(path)] = counts.get(str(path), -1) + 1
            path.append((len(indent), str(counts[str(path)]) * bool(path)))
        path += [(len(indent) + len(dash or ""), key)] if key else []
        if value:
            fields[owner, "/".join(step[1] for step in path)] = _unquoted(value)
    return fields


def _unquoted(value):
    value = value.removeprefix("!str ")
    if value[0] == '"':
        return value[1:-1].encode().decode("unicode_escape")
    return value[1:-1].replace("''", "'") if value[0] == "'" else value


def differences(ours, theirs):
    ours, theirs = launch_facts(ours), launch_facts(theirs)
    return {
        key: (ours.get(key), theirs.get(key)) for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)
    }
