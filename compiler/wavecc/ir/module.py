"""Globals, functions and the module that holds them."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar

from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.constants import Constant
from wavecc.ir.instructions import Argument, Block, Instruction
from wavecc.ir.layout import DataLayout
from wavecc.ir.types import FunctionType, PointerType, Type

T = TypeVar("T")
_INTERPOSABLE = frozenset({"weak", "linkonce", "common", "extern_weak"})


class Global(Constant):
    """The address of a variable, an alias or a function. `name` has no `@`, and keeps its quotes if it needs them.

    `keywords` are the words before the type: linkage, visibility, `unnamed_addr`, `constant`, `alias` and so on.
    """

    type: PointerType
    initializer: Constant | None = None  # for an alias, what it stands for
    attributes: Attributes = NO_ATTRIBUTES
    align = 0
    text = ""  # a variable's line, as it was read

    def __init__(self, name: str, value_type: Type, address_space: int = 0, keywords: tuple[str, ...] = ()) -> None:
        super().__init__("global", PointerType(address_space))
        self.name = name
        self.value_type = value_type
        self.keywords = keywords

    @property
    def is_constant(self) -> bool:
        return "constant" in self.keywords

    @property
    def is_alias(self) -> bool:
        return "alias" in self.keywords or "ifunc" in self.keywords

    @property
    def is_interposable(self) -> bool:
        """Whether the linker may pick another definition."""
        return not _INTERPOSABLE.isdisjoint(self.keywords)

    @property
    def definitive_initializer(self) -> Constant | None:
        """A variable's initializer, if the program is sure to start with it."""
        if self.is_alias or self.is_interposable or "externally_initialized" in self.keywords:
            return None
        return self.initializer


class Function(Global):
    """A definition, or a declaration if it has no blocks. `calling_convention` is empty for the default one."""

    value_type: FunctionType
    calling_convention = ""
    return_attributes: Attributes = NO_ATTRIBUTES
    comments: tuple[str, ...] = ()  # LLVM's remarks above the header
    qualifiers = ""  # the text between the parameters and the attributes
    trailer = ""  # the text after the attributes

    def __init__(self, module: "Module", name: str, signature: FunctionType, address_space: int = 0) -> None:
        super().__init__(name, signature, address_space)
        self.module = module
        self.return_type = signature.result
        self.arguments = [Argument(type, "", index) for index, type in enumerate(signature.parameters)]
        self.blocks: list[Block] = []
        self.metadata: list[tuple[str, str]] = []  # a kind may repeat

    @property
    def is_declaration(self) -> bool:
        return not self.blocks

    def add_block(self, name: str = "") -> Block:
        """Append an empty block. The printer makes names unique."""
        self.blocks.append(Block(self, name))
        return self.blocks[-1]

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.instructions

    def predecessors(self) -> dict[Block, list[Block]]:
        """Each block's predecessors, one for each edge, computed afresh."""
        found: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for successor in block.successors:
                found[successor].append(block)
        return found


class Module:
    def __init__(self, name: str = "<stdin>") -> None:
        self.name = name
        self.source_filename = name
        self.triple = ""
        self.has_c_library = True  # whether `sin` and the like mean the standard functions
        self.layout = DataLayout("")
        self.preamble: list[str] = []  # module asm, type and comdat lines
        self.type_bodies: dict[str, str] = {}  # {"%pair": "{ i32, i32 }"}
        self.globals: dict[str, Global] = {}  # variables and aliases
        self.functions: dict[str, Function] = {}  # declarations too
        self.metadata: dict[str, str] = {}  # {"!0": "!{i32 1}", "!llvm.ident": "!{!0}"}
        self.surveys: dict[object, Any] = {}  # see `survey`

    @property
    def definitions(self) -> list[Function]:
        return [function for function in self.functions.values() if function.blocks]

    def type_named(self, spelling: str) -> Type:
        """The type that an attribute such as `byval(T)` spells."""
        from wavecc.ir.tokens import Tokens

        tokens = Tokens(self.type_bodies)
        tokens.start(spelling)
        return tokens.type()

    def metadata_operands(self, node: str) -> list[str]:
        """The operands of a tuple such as "!3", as text: ["i32 0", "i32 10"]."""
        body = self.metadata[node].removeprefix("distinct ")[2:-1]
        return [operand.strip() for operand in re.findall(r'(?:"[^"]*"|[^,"])+', body)]


def survey(find: Callable[[Module], T]) -> Callable[[Module], T]:
    """For a search of a whole module that each function needs: it runs once, and later edits change nothing."""

    @wraps(find)
    def remembered(module: Module) -> T:
        found: T = module.surveys[find] if find in module.surveys else module.surveys.setdefault(find, find(module))
        return found

    return remembered
