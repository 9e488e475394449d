"""Lets a branch reach beyond its 16-bit offset, by way of relays: blocks that only branch on."""

from wavecc.mir.model import Block, Function, Instruction

# No instruction takes more than three dwords, so this many are within reach, with room for the relays themselves.
_REACH = 9000
_SPACING = _REACH // 2


def relay_long_branches(function: Function) -> None:
    if len(function.blocks) == 1 or sum(map(_length, function.instructions())) <= _REACH:
        return
    zones = _zones(function)
    zone_of = {block: index for index, zone in enumerate(zones) for block in zone}
    relays: list[dict[Block, Block]] = [{} for _ in zones]  # after each zone, by final target

    def towards(zone: int, target: Block) -> Block:
        """The block to branch to from a zone or from the relays after it."""
        if abs(zone_of[target] - zone) <= 1:
            return target
        step = zone + 1 if zone_of[target] > zone else zone - 1
        if target not in relays[step]:
            relays[step][target] = Block(instructions=[_branch(function, towards(step, target))])
        return relays[step][target]

    for block, zone in zone_of.items():
        for instruction in block.instructions:
            instruction.blocks = [towards(zone, target) for target in instruction.blocks]
    function.blocks = []
    for index, zone_blocks in enumerate(zones):
        function.blocks += zone_blocks
        if relays[index]:
            function.blocks += [Block(instructions=[_branch(function, zones[index + 1][0])]), *relays[index].values()]
    for number, block in enumerate(function.blocks):
        block.number = number


def _branch(function: Function, target: Block) -> Instruction:
    return Instruction(function.opcodes["s_branch"], [], [], blocks=[target])


def _length(instruction: Instruction) -> int:
    """How many instructions it prints as."""
    return 2 + str(instruction.modifiers.get("text", "")).count("\n") if instruction.opcode.encoding == "pseudo" else 1


def _zones(function: Function) -> list[list[Block]]:
    """The blocks in runs of at most `_SPACING` instructions. A block that crosses a boundary is cut there."""
    zones: list[list[Block]] = [[]]
    length = 0
    for block in function.blocks:
        instructions, block.instructions = block.instructions, []
        zones[-1].append(block)
        for instruction in instructions:
            if length >= _SPACING:
                zones.append([Block()])
                length = 0
            zones[-1][-1].instructions.append(instruction)
            length += _length(instruction)
    return zones
