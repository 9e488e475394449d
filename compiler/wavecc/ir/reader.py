"""Reading a module. LLVM parses and verifies the source first, so this sees only valid, canonical text."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import partial

from wavecc.errors import UnsupportedError
from wavecc.ir.attributes import NO_ATTRIBUTES, Attributes
from wavecc.ir.body_reader import BodyReader
from wavecc.ir.constant_text import escape
from wavecc.ir.layout import DataLayout
from wavecc.ir.llvm_parser import canonical_text
from wavecc.ir.module import Function, Global, Module
from wavecc.ir.tokens import NAME, TOKEN, Tokens, split_convention
from wavecc.ir.types import FunctionType, PointerType, Type
from wavecc.processes import side_by_side

# The later lines of a switch, an invoke or a landingpad. A carriage return keeps them with the first.
_CONTINUATION = re.compile(r"\n(?=    [^#]|  \])")
_ATTACHMENT = r" !([-\w.$\\]+) (!\d+)"
_AFTER_PARAMETERS = re.compile(rf"((?: \w*unnamed_addr)?(?: addrspace\(\d+\))?)(?: (#\d+))?(.*?)((?:{_ATTACHMENT})*)$")


def read_module(
    source: str | bytes,
    name: str = "<stdin>",
    triple: str = "",
    layout: str = "",
    meanwhile: Callable[[], object] | None = None,
) -> Module:
    """Read IR as text or bitcode. `triple` and `layout` override the module's. Bad input raises `CompileError`.

    If LLVM is yet to be loaded, `meanwhile` runs while another process does that and parses.
    """
    sys.set_int_max_str_digits(0)  # Python's default stops at about i14000
    parse = partial(canonical_text, source, name, triple, layout)
    try:
        if meanwhile and "llvmlite" not in sys.modules:
            return _ModuleReader(name).read(side_by_side(meanwhile, [parse])[1][0])
        return _ModuleReader(name).read(parse())
    except UnsupportedError as error:
        raise UnsupportedError(f"{name}: error: {error}") from None


class _ModuleReader:
    def __init__(self, name: str) -> None:
        self.module = Module(name)
        self.tokens = Tokens(self.module.type_bodies)
        self.groups: dict[str, Attributes] = {}
        self.variables: list[str] = []
        self.functions: list[tuple[str, list[str], list[str]]] = []  # header, comments, body

    def read(self, text: str) -> Module:
        self._sort_lines(_CONTINUATION.sub("\r", text).split("\n")[1:])
        initializers = [self._declare_variable(line) for line in self.variables]
        bodies = [(*self._declare_function(header, comments), body) for header, comments, body in self.functions]
        self.tokens.globals = self.module.globals | self.module.functions
        for variable, rest in initializers:
            self.tokens.rest = rest
            self._define_variable(variable)
        for function, names, body in bodies:
            if body:
                BodyReader(self.tokens, function, self.groups, names).read(body)
        return self.module

    def _sort_lines(self, lines: list[str]) -> None:
        comments: list[str] = []
        remaining = filter(None, lines)
        for line in remaining:
            if line.startswith(("define ", "declare ")):
                body = list(iter(remaining.__next__, "}")) if line.startswith("define") else []
                self.functions.append((line.removesuffix(" {"), comments, body))
                comments = []
            elif line[0] != ";":
                self._top_level(line)
            elif not line.startswith("; Function Attrs"):
                comments.append(line)

    def _top_level(self, line: str) -> None:
        module = self.module
        key, _, value = line.partition(" = ")
        if line[0] == "@":
            self.variables.append(line)
        elif line[0] == "!":
            module.metadata[key] = value
        elif key.startswith("attributes #"):
            self.groups[key.removeprefix("attributes ")] = Attributes(value[2:-2])
        elif key == "source_filename":
            own = value != '"<string>"'
            module.source_filename = value[1:-1] if own else escape(module.name.encode(errors="surrogateescape"))
        elif key == "target triple":
            module.triple = value[1:-1]
        elif key == "target datalayout":
            module.layout = DataLayout(value[1:-1])
        else:
            module.preamble.append(line)
            if definition := re.match(rf"(%{NAME}) = type (.*)", line):
                module.type_bodies[definition[1]] = definition[2]

    def _declare_variable(self, line: str) -> tuple[Global, list[str]]:
        """The variable, and the tokens after its type: those can be read only once every global is known."""
        tokens = self.tokens
        tokens.start(line)
        name = tokens.rest.pop()[1:]
        keywords = tuple(tokens.words_before_type()[1:])
        value_type = tokens.type()
        variable = self.module.globals[name] = Global(name, value_type, _address_space(keywords), keywords)
        if variable.is_alias:
            if tokens.rest[-1] == "(":  # an alias of a function has the function's type
                variable.value_type = FunctionType(value_type, *self._parameters()[0])
            # LLVM prints no type before an expression, so take the last one that the line names.
            named = next(token for token in tokens.rest if token.partition(" ")[0] == "ptr")
            variable.type = PointerType(_address_space(named.split()))
            tokens.accept(named)
        variable.text = line
        variable.attributes = self.groups.get(line.rpartition(" ")[2], NO_ATTRIBUTES)
        return variable, tokens.rest

    def _define_variable(self, variable: Global) -> None:
        if "external" not in variable.keywords and "extern_weak" not in variable.keywords:
            variable.initializer = self.tokens.constant(variable.type if variable.is_alias else variable.value_type)
        aligns = [token for token in self.tokens.rest if token.startswith("align ")]
        variable.align = int(aligns[0].removeprefix("align ")) if aligns else 0

    def _parameters(self, named: bool = False) -> tuple[tuple[tuple[Type, ...], bool], list[Attributes], list[str]]:
        """The types and whether more may follow; the attributes; the names."""
        tokens = self.tokens
        types, attributes, names = [], [], []
        tokens.rest.pop()
        while tokens.rest[-1] not in (")", "..."):
            types.append(tokens.type())
            attributes.append(tokens.attributes())
            if named:
                names.append(tokens.rest.pop())
        variadic = tokens.accept("...")
        tokens.rest.pop()
        return (tuple(types), variadic), attributes, names

    def _declare_function(self, header: str, comments: list[str]) -> tuple[Function, list[str]]:
        tokens = self.tokens
        tokens.start(header)
        is_definition = tokens.rest.pop() == "define"
        metadata = []
        while tokens.rest[-1][0] == "!":
            metadata.append((tokens.rest.pop()[1:], tokens.rest.pop()))
        keywords, convention, return_attributes = split_convention(tokens.words_before_type())
        result = tokens.type()
        name = tokens.rest.pop()[1:]
        parameters, attributes, names = self._parameters(named=is_definition)
        after = header[list(TOKEN.finditer(header))[-len(tokens.rest)].end() :] if tokens.rest[-1] else ""
        qualifiers, group, trailer, attachments = _AFTER_PARAMETERS.findall(after)[0][:4]
        function = Function(self.module, name, FunctionType(result, *parameters), _address_space(qualifiers.split()))
        function.keywords = tuple(keywords)
        function.calling_convention = convention
        function.return_attributes = Attributes(" ".join(return_attributes))
        function.attributes = self.groups.get(group, NO_ATTRIBUTES)
        function.comments, function.qualifiers, function.trailer = tuple(comments), qualifiers, trailer
        function.align = int(align[1]) if (align := re.search(r" align (\d+)", trailer)) else 0
        function.metadata = metadata + re.findall(_ATTACHMENT, attachments)
        for argument, own in zip(function.arguments, attributes, strict=True):
            argument.attributes = own
        for argument, written in zip(function.arguments, names, strict=False):
            argument.name = "" if written[1].isdigit() else written[1:]
        self.module.functions[name] = function
        return function, names


def _address_space(words: Iterable[str]) -> int:
    return next((int(word[len("addrspace(") : -1]) for word in words if word.startswith("addrspace(")), 0)
