"""Plain data in MIR, spelled as in Python: `(1, 'glc')`, `Mode(ieee=False)`. Reading it runs nothing."""

import ast
from collections.abc import Callable, Mapping
from typing import Any

from wavecc.errors import CompileError


def literal_text(value: Any, special: Callable[[Any], str | None] = lambda value: None) -> str:
    """`special` may spell any part. A record leaves out the fields that have their defaults."""

    def text(part: Any) -> str:
        if spelled := special(part):
            return spelled
        if isinstance(part, tuple) and hasattr(part, "_asdict"):
            return f"{type(part).__name__}({', '.join(f'{name}={text(each)}' for name, each in changed(part).items())})"
        if isinstance(part, dict):
            return f"{{{', '.join(f'{text(key)}: {text(each)}' for key, each in part.items())}}}"
        if isinstance(part, set | frozenset):
            return f"{type(part).__name__}({text(sorted(part))})"
        if isinstance(part, list | tuple | range):
            inside = ", ".join(map(text, part))
            return f"[{inside}]" if isinstance(part, list) else f"({inside}{',' * (len(part) == 1)})"
        assert part is None or isinstance(part, int | float | str), f"{part!r} has no text"
        return ascii(part)

    return text(value)


def changed(record: Any) -> dict[str, Any]:
    """The fields of a NamedTuple that do not have their defaults."""
    defaults = record._field_defaults
    return {name: value for name, value in record._asdict().items() if name not in defaults or value != defaults[name]}


def attribute_text(name: str, value: Any, special: Callable[[Any], str | None] = lambda value: None) -> str:
    return name if value is True else f"{name}({literal_text(value, special)})"


def parse_literal(text: str, constructors: Mapping[str, Callable[..., Any]]) -> Any:
    known: dict[str, Callable[..., Any]] = {"set": set, "frozenset": frozenset, **constructors}

    def value(node: ast.expr | None) -> Any:
        match node:
            case ast.Call(ast.Name(name), args, keywords) if name in known:
                return known[name](*map(value, args), **{each.arg or "": value(each.value) for each in keywords})
            case ast.Tuple(parts):
                return tuple(map(value, parts))
            case ast.List(parts):
                return list(map(value, parts))
            case ast.Dict(keys, values):
                return dict(zip(map(value, keys), map(value, values), strict=True))
        return ast.literal_eval(node or "")

    try:
        return value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        raise CompileError(f"cannot read the value {text}") from None
