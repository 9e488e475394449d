"""SelectionDAG: a graph for each block."""
