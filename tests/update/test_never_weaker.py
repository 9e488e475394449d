"""A property: generate a test, edit it as people do, change the output, and update.

Then damage the output a line at a time: whatever the old checks caught, the new ones must catch. Each instruction
holds a number of its own, so that it can be found in both outputs.
"""

import random
import re
from dataclasses import dataclass, field
from itertools import count

import pytest

import litcheck
from litcheck import filecheck

FORBIDDEN = "udiv"
OPCODES = ["add", "sub", "mul", "xor"]


@dataclass
class Module:
    # For each function, its (opcode, number) pairs. The opcode `block` starts a new block.
    functions: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    weight: int = 7000


def ir(module):
    lines = [f"@g = global i32 {module.weight + 1}", ""]
    for name, body in module.functions.items():
        lines.append(f"define i32 @{name}(i32 %x) {{")
        value = "%x"
        for index, (opcode, number) in enumerate(body):
            if opcode == "block":
                lines += [f"  br label %b{number}", "", f"b{number}:"]
            else:
                lines.append(f"  %{index} = {opcode} i32 {value}, {number}" + ", !prof !0" * (opcode == "xor"))
                value = f"%{index}"
        lines += [f"  ret i32 {value} ; {name}", "}", ""]
    return lines + [f'!0 = !{{!"weight", i32 {module.weight}}}'] * any("!0" in line for line in lines)


def assembly(module):
    lines = []
    for name, body in module.functions.items():
        lines += [f"{name}:  # @{name}", "# %bb.0:"]
        lines += [f".L{number}:" if opcode == "block" else f"\t{opcode}\t${number}, %eax" for opcode, number in body]
        lines += [f"\tretq # {name}", f".Lfunc_end{name[1:]}:", f"\t.size\t{name}, 4"]
    return lines


def machine_ir(module):
    lines = [""]
    for name, body in module.functions.items():
        lines += ["---", f"name: {name}", "body: |", "  bb.0:"]
        lines += [f"    %{index}:a = G_{opcode.upper()} {number}" for index, (opcode, number) in enumerate(body)]
        lines += [f"    RET @{name}", "..."]
    return lines


def text(module):
    return [f"{opcode} {number} in {name}" for name, body in module.functions.items() for opcode, number in body]


PRINTERS = {"ir": ir, "asm": assembly, "mir": machine_ir, "text": text}


class Trial:
    def __init__(self, folder, kind, seed):
        self.random = random.Random(f"{kind}{seed}")
        self.numbers = count(1000)
        self.kind, self.folder, self.path = kind, folder, folder / "a.ll"
        self.prefixes = self.random.choice([["CHECK"], ["CHECK"], ["CHECK,A", "CHECK,B"]])
        functions = {f"f{index}": self.body() for index in range(self.random.randint(1, 3))}
        self.modules = [Module({name: list(body) for name, body in functions.items()}) for _ in self.prefixes]
        runs = (f"; RUN: cat %S/{i} | FileCheck %s --check-prefixes={each}\n" for i, each in enumerate(self.prefixes))
        self.path.write_text("".join(runs) + "".join(map(self.stub, functions)))
        self.change_output()

    def stub(self, name):
        return f"\ndefine i32 @{name}(i32 %x) {{\n  ret i32 %x\n}}\n"

    def instruction(self):
        return self.random.choice([*OPCODES, *OPCODES, "block"]), next(self.numbers)

    def body(self):
        return [("add", next(self.numbers))] + [self.instruction() for _ in range(self.random.randint(1, 5))]

    def outputs(self):
        return [PRINTERS[self.kind](module) for module in self.modules]

    def change_output(self):
        for _ in range(self.random.randint(1, 3)):
            name = self.random.choice(list(self.modules[0].functions))
            modules = self.modules[self.random.randrange(len(self.modules)) :]
            place, new = self.random.randint(1, 6), [self.instruction() for _ in range(self.random.randint(0, 2))]
            removed = self.random.randint(0, 1)
            for module in modules:
                module.functions[name][place : place + removed] = new
                module.weight += 10 * (self.random.random() < 0.1)
        for index, lines in enumerate(self.outputs()):
            (self.folder / str(index)).write_text("\n".join(lines) + "\n")

    def add_function(self):
        body = self.body()
        for module in self.modules:
            module.functions["f9"] = list(body)
        self.path.write_text(self.path.read_text() + self.stub("f9"))

    def update(self, *flags):
        return litcheck.main(["update", "-j1", f"--kind={self.kind}", "--tool=cat", *flags, str(self.path)])

    def passes(self, checks, index, lines):
        arguments = ["checks", f"--check-prefixes={self.prefixes[index]}", "--dump-input=never"]
        output = "\n".join(lines).encode() + b"\n"
        return filecheck.run(arguments, output, files={"checks": checks.encode()}).exit_code == 0

    def edit_by_hand(self):
        """Makes an edit after which the test still passes, and returns what was typed."""
        lines = self.path.read_text().split("\n")
        places = [i for i, line in enumerate(lines) if re.match(r"\s*; (CHECK|A|B)(-NEXT|-LABEL|-SAME)?:", line)]
        place = self.random.choice(places)
        prefix = re.match(r"\s*; (\w+)", lines[place])[1]
        number = re.search(r"\d{4}", lines[place])
        edits = [
            (place + 1, 0, [f"; {prefix}-NOT: {FORBIDDEN}"]),
            (self.random.randrange(len(self.prefixes) + 1, len(lines)), 0, [f"; {prefix}-NOT: {FORBIDDEN}"]),
            (place + 1, 0, [f"; {prefix}: .size" if self.kind == "asm" else f"; {prefix}: }}"]),
            (place + 1, 0, [f"; {prefix}-NEXT: .Lfunc_end" if self.kind == "asm" else f"; {prefix}-NEXT: }}"]),
            (place + 1, 0, ["; a remark"]),
        ]
        if number:
            edits += [(place, 1, [f"; {prefix}{suffix}: {number[0]}"]) for suffix in ("", "-DAG")]
            edits += [(place, 1, [f"; {prefix}-NEXT: {number[0]}"])] * (self.kind in ("ir", "asm"))
        start, removed, typed = self.random.choice(edits)
        lines[start : start + removed] = typed
        if not all(self.passes("\n".join(lines), index, output) for index, output in enumerate(self.outputs())):
            return []
        self.path.write_text("\n".join(lines))
        return typed


def damages(lines):
    """By the line that it befalls and how, each damaged output."""
    keys = [match[0] if (match := re.search(r"\b\d{4}\b|(?:;|#|RET) @?f\d|size\tf\d", line)) else "" for line in lines]
    for index, (key, line) in enumerate(zip(keys, lines, strict=True)):
        if key and keys.count(key) == 1:
            yield (key, "deleted"), lines[:index] + lines[index + 1 :]
            yield (key, "changed"), [*lines[:index], re.sub(r"\d{4}", "99", line), *lines[index + 1 :]]
            if not key.isdigit():  # After an instruction, only the next one's check would notice, and that may go.
                yield (key, "followed"), [*lines[: index + 1], f"  {FORBIDDEN}", *lines[index + 1 :]]


def still_holds(typed, output):
    """True only where that is certain: a -NEXT may have lost the line before it."""
    pattern = typed.partition(": ")[2]
    return "-NOT" in typed or not pattern or ("-NEXT" not in typed and any(pattern in line for line in output))


def is_updated_and_no_weaker(trial):
    flags = ["--check-globals=all"] * (trial.kind == "ir" and trial.random.random() < 0.3)
    assert trial.update(*flags) == 0
    typed = [line for _ in range(trial.random.randint(1, 4)) for line in trial.edit_by_hand()]
    old_checks, old_outputs = trial.path.read_text(), trial.outputs()
    typed = [line for line in typed if line in old_checks.split("\n")]
    if trial.random.random() < 0.3:
        trial.add_function()
    trial.change_output()
    before = trial.path.read_text()
    if trial.update() != 0:
        assert trial.path.read_text() == before
        assert len(trial.prefixes) > 1 or not all(still_holds(line, trial.outputs()[0]) for line in typed)
        return False
    new_checks = trial.path.read_text()
    assert set(typed) <= set(new_checks.split("\n"))
    assert trial.update("--check") == 0
    for index, (old, new) in enumerate(zip(old_outputs, trial.outputs(), strict=True)):
        assert trial.passes(new_checks, index, new)
        caught = {key for key, lines in damages(old) if not trial.passes(old_checks, index, lines)}
        assert caught
        missed = [key for key, lines in damages(new) if key in caught and trial.passes(new_checks, index, lines)]
        assert not missed, f"RUN line {index}\n{before}\n{new_checks}"
    return True


@pytest.mark.parametrize("kind", PRINTERS)
def test_what_the_old_checks_caught_is_still_caught(tmp_path, kind):
    trials = 40
    updated = sum(is_updated_and_no_weaker(Trial(tmp_path, kind, seed)) for seed in range(trials))
    assert updated > trials / 2
