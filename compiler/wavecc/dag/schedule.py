"""Orders a block's machine nodes: so that few values are live, and SCC is set just before it is read."""

from collections import defaultdict

from wavecc.graph.graph import Graph
from wavecc.graph.nodes import READS, WRITES, Node

_NO_INSTRUCTION = frozenset({"slice", "concat", "widen", "result", "modified", "scc"})


def chains(nodes: list[Node]) -> dict[Node, list[Node]]:
    """What each effect must follow: a read, the last write; a write, that and the reads since."""
    after: dict[Node, list[Node]] = {}
    last_write: list[Node] = []
    reads: list[Node] = []
    for node in nodes:
        if node.effect == READS:
            after[node] = last_write
            reads.append(node)
        elif node.effect == WRITES:
            after[node] = last_write + reads
            last_write, reads = [node], []
    return after


def _fenced(nodes: list[Node]) -> dict[Node, list[Node]]:
    """The arithmetic that each barrier or fence must follow: what came since the last one."""
    after: dict[Node, list[Node]] = {}
    arithmetic: list[Node] = []
    for node in nodes:
        opcode = node.detail.opcode if node.op == "machine" else None
        if node.op == "wait_for_memory" or (opcode and "barrier" in opcode.traits):
            after[node], arithmetic = arithmetic, []
        elif opcode and opcode.unit == "valu" and not node.effect:
            arithmetic.append(node)
    return after


def _demand_order(nodes: list[Node], before: dict[Node, list[Node]]) -> dict[Node, int]:
    """Numbers nodes depth first from the writes, so that each value is computed when it is first needed."""
    position = {node: index for index, node in enumerate(nodes)}
    order: dict[Node, int] = {}
    stack = [(node, False) for node in reversed(nodes) if node.effect == WRITES]
    while stack:
        node, is_ready = stack.pop()
        if node in order:
            continue
        if is_ready:
            order[node] = len(order)
        else:
            stack.append((node, True))
            # Operands go in source order, but SCC is set last, as anything scalar might overwrite it.
            earlier = sorted(before[node], key=lambda each: (each.op == "scc", position[each]), reverse=True)
            stack += [(each, False) for each in earlier]
    return order


class _Scheduler:
    """Follows demand order, but runs a node early if it frees a register, or reads the SCC just set."""

    def __init__(self, nodes: list[Node]) -> None:
        after, members = chains(nodes), set(nodes)
        for fence, arithmetic in _fenced(nodes).items():
            after[fence] = [*after[fence], *arithmetic]
        before = {
            node: [each for each in dict.fromkeys([*node.args, *after.get(node, ())]) if each in members]
            for node in nodes
        }
        self.order = _demand_order(nodes, before)
        self.reads = {node: _values_read(node) for node in self.order}
        self.waiting = {node: len(before[node]) for node in nodes}
        self.followers: dict[Node, list[Node]] = defaultdict(list)
        self.readers: dict[Node, dict[Node, None]] = defaultdict(dict)
        for node in self.order:
            for earlier in before[node]:
                self.followers[earlier].append(node)
            for value in self.reads[node]:
                self.readers[value][node] = None
        self.done: dict[Node, None] = {}
        self.urgent: list[Node] = []

    def run(self) -> list[Node]:
        for node in self.order:
            if not self.waiting[node]:
                self._became_ready(node)
        for node in self.order:
            while self.urgent:
                self._place(self.urgent.pop())
            self._place(node)
        return list(self.done)

    def _became_ready(self, node: Node) -> None:
        if node.op in _NO_INSTRUCTION or self._reads_fresh_scc(node) or self._frees_register(node):
            self.urgent.append(node)

    def _reads_fresh_scc(self, node: Node) -> bool:
        return not node.effect and any(arg.op == "scc" and arg.args[0].width for arg in node.args)

    def _frees_register(self, node: Node) -> bool:
        """Whether it is the last reader of a value, and would not disturb SCC."""
        if node.op != "machine" or node.effect or "scc" in node.detail.opcode.writes | node.detail.opcode.reads:
            return False
        return any(len(self.readers[value]) == 1 and value.width >= node.width > 1 for value in self.reads[node])

    def _place(self, node: Node) -> None:
        if node in self.done:
            return
        self.done[node] = None
        for value in self.reads[node]:
            readers = self.readers[value]
            del readers[node]
            if len(readers) == 1 and not self.waiting[last := next(iter(readers))] and self._frees_register(last):
                self.urgent.insert(0, last)
        for follower in reversed(self.followers[node]):
            self.waiting[follower] -= 1
            if not self.waiting[follower]:
                self._became_ready(follower)


def _values_read(node: Node) -> dict[Node, None]:
    """The registers that an instruction reads, each as the node that defines it. A set's order would vary by run."""
    values: dict[Node, None] = {}
    stack = [] if node.op in _NO_INSTRUCTION else list(node.args)
    while stack:
        value = stack.pop()
        if value.op in _NO_INSTRUCTION:
            stack += value.args
        elif value.op not in ("const", "undef"):
            values[value] = None
    return values


def schedule(g: Graph) -> None:
    nodes = g.region.nodes
    # The last write is the block's terminator, and only the writes' ancestors are live, so it stays last.
    if g.context.options.optimize:
        g.region.nodes = _Scheduler(nodes).run()
