import random

from wavecc.analysis.cfg.dominators import Dominators


def reachable(graph, without=None):
    seen, stack = set(), [0]
    while stack:
        node = stack.pop()
        if node not in seen and node != without:
            seen.add(node)
            stack += graph[node]
    return seen


def test_agrees_with_the_definition_on_random_graphs():
    rng = random.Random(1)
    for _ in range(400):
        size = rng.randint(1, 14)
        graph = [[rng.randrange(size) for _ in range(rng.randint(0, 3))] for _ in range(size)]
        tree = Dominators(0, graph.__getitem__)
        assert set(tree.order) == reachable(graph)
        for a in range(size):
            assert {b for b in range(size) if not tree.dominates(a, b)} == reachable(graph, without=a)


def test_common_dominator_of_a_diamond():
    tree = Dominators(0, [[1], [2, 3], [4], [4], []].__getitem__)
    assert (tree.common(2, 3), tree.idom[4], tree.children[0]) == (1, 1, [1])


def test_a_long_chain_needs_no_recursion():
    size = 20_000
    tree = Dominators(0, lambda node: [node + 1, 0] if node < size else [])
    assert tree.idom[size] == size - 1
