"""Seeded random kernels whose indices nearly match, in loops and branches, with barriers between stores and loads."""

import random

_BARRIER = [
    'fence syncscope("workgroup") release',
    "call void @llvm.amdgcn.s.barrier()",
    'fence syncscope("workgroup") acquire',
]


class _Writer:
    def __init__(self, rng):
        self.rng, self.count, self.block, self.sum = rng, 0, "entry", "0"
        self.lines = ["entry:", "%id = call i32 @llvm.amdgcn.workitem.id.x()"]
        small = [self.emit(f"ashr i32 %{name}, 27") for name in "ab"]
        # Sums with the last one wrap, unless a flag forbids it.
        self.values = ["%id", self.emit("xor i32 %id, 5"), *small, self.emit(f"add i32 {small[0]}, 2147483647")]
        self.shapes = []

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def emit(self, text):
        self.lines.append(f"{(name := self.name('%t'))} = {text}")
        return name

    def start(self, block):
        self.block = block
        self.lines.append(f"{block}:")

    def shape(self):
        """An index but for its constant. Most come back, so that there is something to share."""
        rng = self.rng
        known = [each for each in self.shapes if set(each[:3]) <= {*self.values}]
        if known and rng.random() < 0.6:
            return rng.choice(known)
        operands = self.values[-1], rng.choice(self.values), rng.choice(self.values[:4])
        extension = rng.choice(("sext", "sext", "zext"))
        flag = rng.choice(("", "nsw", "nsw") if extension == "sext" else ("", "nuw"))
        is_safe = self.values[4] not in operands and (flag != "nuw" or operands[0] != self.values[2])
        scale = rng.choice(("mul {} i32 {}, {}", "mul {} i32 {}, 3", "shl {} i32 {}, 2", "add {} i32 {}, {}"))
        self.shapes.append((*operands, extension, flag if is_safe else "", scale))
        return self.shapes[-1]

    def load(self):
        rng = self.rng
        first, second, third, extension, flag, scale = self.shape()
        index = self.emit(scale.format(flag, first, third))
        for operand in rng.sample([second, rng.choice((0, 1, 2, 17, 3000) if flag == "nuw" else (-1, 0, 1, 3000))], 2):
            index = self.emit(f"add {flag} i32 {index}, {operand}")
        pointer = self.emit(
            f"getelementptr i32, ptr addrspace(1) %in, i64 {self.emit(f'{extension} i32 {index} to i64')}"
        )
        self.add(self.emit(f"load i32, ptr addrspace(1) {pointer}"))

    def add(self, value):
        self.sum = self.emit(f"add i32 {self.emit(f'mul i32 {self.sum}, 3')}, {value}")

    def slot(self, space, item, row):
        index = self.emit(f"add nsw i32 {item}, {128 * row}")
        return self.emit(f"getelementptr i32, ptr addrspace({space}) {'%out' if space == 1 else '@lds'}, i32 {index}")

    def exchange(self):
        """Each item stores a value, and loads that of an item in another wave."""
        space, row = self.rng.choice((1, 3)), self.rng.randrange(1, 4)
        self.lines += [f"store i32 {self.sum}, ptr addrspace({space}) {self.slot(space, '%id', row)}", *_BARRIER]
        self.add(self.emit(f"load i32, ptr addrspace({space}) {self.slot(space, self.emit('sub i32 65, %id'), row)}"))
        self.lines += _BARRIER

    def branch(self, depth):
        before, source, then, end = self.sum, self.block, self.name("then"), self.name("end")
        test = self.emit(f"icmp slt i32 {self.rng.choice(self.values)}, {self.rng.randrange(9)}")
        self.lines.append(f"br i1 {test}, label %{then}, label %{end}")
        self.start(then)
        self.statements(depth + 1)
        last = self.block
        self.lines.append(f"br label %{end}")
        self.start(end)
        self.sum = self.emit(f"phi i32 [{before}, %{source}], [{self.sum}, %{last}]")

    def loop(self, depth):
        rng, source, header, end = self.rng, self.block, self.name("loop"), self.name("end")
        counter, total, first = self.name("%k"), self.name("%s"), rng.choice(("0", "1", self.values[2], "%id"))
        before, self.sum = self.sum, total
        self.lines.append(f"br label %{header}")
        self.start(header)
        at = len(self.lines)
        self.values.append(counter)
        self.statements(depth + 1)
        following = self.emit(f"add {rng.choice(('', 'nsw', 'nsw'))} i32 {counter}, {rng.choice((1, 2))}")
        test = self.emit(f"icmp slt i32 {following}, {self.emit(f'add i32 {first}, {rng.randrange(1, 4)}')}")
        self.lines[at:at] = [
            f"{counter} = phi i32 [{first}, %{source}], [{following}, %{self.block}]",
            f"{total} = phi i32 [{before}, %{source}], [{self.sum}, %{self.block}]",
        ]
        self.lines.append(f"br i1 {test}, label %{header}, label %{end}")
        self.start(end)

    def statements(self, depth):
        known = len(self.values)
        for _ in range(self.rng.randrange(2, 9 - 3 * depth)):
            choice = self.rng.random()
            if choice < 0.3 and depth < 2:
                self.rng.choice((self.branch, self.loop))(depth)
            elif choice < 0.45 and not depth:
                self.exchange()
            elif choice < 0.55 and not depth:
                self.lines += _BARRIER
            else:
                self.load()
        del self.values[known:]


def random_kernel(seed, cpus):
    """The text of a module, and flags for llc."""
    rng = random.Random(seed)
    writer = _Writer(rng)
    writer.statements(0)
    writer.lines += [f"store i32 {writer.sum}, ptr addrspace(1) {writer.slot(1, '%id', 0)}", "ret void"]
    text = [
        "@lds = addrspace(3) global [512 x i32] poison",
        "define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) %out, i32 %a, i32 %b) mustprogress"
        ' "amdgpu-flat-work-group-size"="66,66" !reqd_work_group_size !0 {',
        *writer.lines,
        "}",
        "!0 = !{i32 66, i32 1, i32 1}",
    ]
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={rng.choice(cpus)}", f"-global-isel={rng.randrange(2)}"]
    return "\n".join(text), flags
