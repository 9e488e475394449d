"""Functions of any size, in the shapes that could make a simplifier slow or overflow its stack."""

import random
import sys


def _function(parameters, lines, result):
    return "\n".join([f"define i32 @f({parameters}) {{", "entry:", *lines, f"  ret i32 {result}", "}\n"])


def mixed(size):
    """Random integer operations on recent values, few of which simplify."""
    rng = random.Random(0)
    values, lines = ["%x", "%y"], []
    for index in range(size):
        op = rng.choice(("add", "sub", "mul", "xor", "and", "or", "add", "shl", "lshr"))
        other = rng.randint(1, 9) if op in ("shl", "lshr") else rng.choice(values[-8:-1])
        lines.append(f"  %v{index} = {op} i32 {values[-1]}, {other}")
        values.append(f"%v{index}")
        if index % 8 == 7:
            lines += [f"  store volatile i32 %v{index}, ptr %p", f"  %l{index} = load volatile i32, ptr %p"]
            values.append(f"%l{index}")
    return _function("i32 %x, i32 %y, ptr %p", lines[:size], "%x")


def identities(size):
    """A chain in which every link simplifies."""
    lines = ["  %v0 = add i32 %x, 0"]
    for index in range(1, size // 2):
        lines += [f"  %s{index} = add i32 %v{index - 1}, %y", f"  %v{index} = sub i32 %s{index}, %y"]
    return _function("i32 %x, i32 %y", lines, f"%v{size // 2 - 1}")


def dead_chain(size):
    lines = ["  %v0 = add i32 %x, 1", *(f"  %v{index + 1} = mul i32 %v{index}, %x" for index in range(size))]
    return _function("i32 %x", lines, "%x")


def diamonds(size):
    """Branches, phis and compares, with a dominator tree as deep as the function is long."""
    lines, value = ["  br label %b0", "b0:"], "%x"
    for index in range(size // 6):
        lines += [
            *(f"  %c{index} = icmp ult i32 {value}, %y", f"  br i1 %c{index}, label %t{index}, label %b{index + 1}"),
            *(f"t{index}:", f"  %d{index} = udiv i32 {value}, 3", f"  br label %b{index + 1}", f"b{index + 1}:"),
            f"  %p{index} = phi i32 [ {value}, %b{index} ], [ %d{index}, %t{index} ]",
            f"  %v{index} = or i32 %p{index}, %y",
        ]
        value = f"%v{index}"
    return _function("i32 %x, i32 %y", lines, value)


def backward_phis(size):
    """Each phi simplifies only after the next one has, so that every sweep finds just one."""
    phis = [f"  %p{index} = phi i32 [ %x, %entry ], [ %p{index + 1}, %loop ]" for index in range(size)]
    last = f"  %p{size} = phi i32 [ %x, %entry ], [ %x, %loop ]"
    lines = ["  br label %loop", "loop:", *phis, last, "  br i1 %c, label %loop, label %exit", "exit:"]
    return _function("i32 %x, i1 %c", lines, "%p0")


def assumptions(size):
    """Assumptions, all about one value."""
    lines = []
    for index in range(size // 2):
        lines += [f"  %c{index} = icmp ne i32 %x, {index * 2 + 1}", f"  call void @llvm.assume(i1 %c{index})"]
    return _function("i32 %x", lines, "%x")


def wide_phi(size):
    """One phi whose inputs simplify one by one."""
    cases = " ".join(f"i32 {index}, label %b{index}" for index in range(size // 2))
    lines = [f"  switch i32 %x, label %join [ {cases} ]"]
    for index in range(size // 2):
        lines += [f"b{index}:", f"  %v{index} = add i32 %y, 0", "  br label %join"]
    inputs = "".join(f", [ %v{index}, %b{index} ]" for index in range(size // 2))
    return _function("i32 %x, i32 %y", [*lines, "join:", f"  %p = phi i32 [ %y, %entry ]{inputs}"], "%p")


def users_of_wide_phi(size):
    """Many questions about one phi with many inputs."""
    text = wide_phi(size // 2).replace("add i32 %y, 0", "shl i32 %y, 4").replace("[ %y, %entry ]", "[ 0, %entry ]")
    users = "".join(
        f"  %u{i} = icmp eq i32 %p, {i % 2 * 16}\n  store volatile i1 %u{i}, ptr null\n" for i in range(size // 4)
    )
    return text.replace("  ret ", f"{users}  ret ")


def lifetimes(size):
    """Markers on one slot, whose only other use comes last."""
    markers = [f"  call void @llvm.lifetime.{edge}(ptr %slot)" for _ in range(size // 2) for edge in ("start", "end")]
    return _function("i32 %x", ["  %slot = alloca i32", *markers, "  store i32 %x, ptr %slot"], "%x")


def wide_shuffle(size):
    """One shuffle of as many lanes."""
    vector, mask = f"<{size} x i32>", ", ".join(f"i32 {lane}" for lane in range(size))
    lines = [f"  %s = shufflevector {vector} %v, {vector} poison, {vector} <{mask}>", f"  store {vector} %s, ptr %p"]
    return _function(f"{vector} %v, ptr %p", lines, "0")


def assumptions_about_many(size):
    """Each value of a chain has an assumption of its own."""
    lines = ["  %v0 = add i32 %x, %y"]
    for index in range(size // 4):
        lines += [f"  %c{index} = icmp ult i32 %v{index}, %y", f"  call void @llvm.assume(i1 %c{index})"]
        lines += [f"  %m{index} = mul i32 %v{index}, %x", f"  %v{index + 1} = xor i32 %m{index}, %y"]
    return _function("i32 %x, i32 %y", lines, f"%v{size // 4}")


def calls_in_a_row(size):
    """Each call takes the result of the one before."""
    calls = [f"  %v{index + 1} = call i32 @g(i32 %v{index}, i32 %x)" for index in range(size)]
    return _function("i32 %x", ["  %v0 = add i32 %x, 1", *calls], f"%v{size}") + "declare i32 @g(i32, i32)\n"


def chain_of_callees(size):
    """Each function calls the next, and has a variable and metadata of its own."""
    text = [
        f"@g{index} = addrspace(1) global i32 0\n!{index} = !{{i32 {index}}}\n"
        f"define i32 @f{index}(i32 %x) !note !{index} {{\n  store i32 %x, ptr addrspace(1) @g{index}\n"
        f"  %r = call i32 @f{index + 1}(i32 %x)\n  ret i32 %r\n}}\n"
        for index in range(size // 3)
    ]
    return "".join(text) + f"declare i32 @f{size // 3}(i32)\n"


SHAPES = (
    *(mixed, identities, dead_chain, diamonds, backward_phis),
    *(assumptions, assumptions_about_many, wide_phi, users_of_wide_phi, lifetimes, wide_shuffle),
)


def calls_during(work):
    """Function calls are a measure of work that does not depend on the machine."""
    calls, previous = 0, sys.getprofile()

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(previous)
    return calls
