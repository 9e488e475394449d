"""Feature expressions, as in `REQUIRES: linux && !target={{arm.*}}`."""

import re
from collections.abc import Collection

from litcheck.lit.errors import LitError

MAX_NESTING = 100
_TOKEN = re.compile(r"\s*(?:(&&|\|\||[!()])|((?:[-+=.\w]|\{\{.+?\}\})+)|(\S.*))", re.ASCII)


def evaluate(expression: str, features: Collection[str]) -> bool:
    try:
        return _Evaluator(expression, features).whole()
    except (LitError, re.error) as error:
        raise LitError(f"{error} in the feature expression '{expression.strip()}'") from None


def names_in(expression: str) -> list[str]:
    return [name for _, name, _ in _TOKEN.findall(expression) if name]


def _has_feature(name: str, features: Collection[str]) -> bool:
    if "{{" not in name:
        return name == "true" or name in features
    parts = re.split(r"\{\{(.+?)\}\}", name)
    pattern = re.compile("".join(f"(?:{part})" if index % 2 else re.escape(part) for index, part in enumerate(parts)))
    return any(pattern.fullmatch(str(feature)) for feature in features)


class _Evaluator:
    def __init__(self, expression: str, features: Collection[str]) -> None:
        self._tokens: list[str | bool] = []  # operators, and the truth of each name; the next one is last
        for operator, name, junk in _TOKEN.findall(expression):
            if junk:
                raise LitError(f"unexpected '{junk}'")
            self._tokens.append(operator or _has_feature(name, features))
        self._tokens.reverse()

    def whole(self) -> bool:
        value = self._disjunction(0)
        if self._tokens:
            raise LitError("expected '&&', '||' or the end")
        return value

    def _accept(self, operator: str) -> bool:
        found = self._tokens[-1:] == [operator]
        if found:
            self._tokens.pop()
        return found

    def _disjunction(self, depth: int) -> bool:
        value = self._conjunction(depth)
        while self._accept("||"):
            value |= self._conjunction(depth)
        return value

    def _conjunction(self, depth: int) -> bool:
        value = self._operand(depth)
        while self._accept("&&"):
            value &= self._operand(depth)
        return value

    def _operand(self, depth: int) -> bool:
        if depth > MAX_NESTING:
            raise LitError(f"more than {MAX_NESTING} levels of nesting")
        if self._accept("!"):
            return not self._operand(depth + 1)
        if self._accept("("):
            value = self._disjunction(depth + 1)
            if not self._accept(")"):
                raise LitError("expected ')'")
            return value
        token = self._tokens.pop() if self._tokens else None
        if not isinstance(token, bool):
            raise LitError("expected '!', '(' or a feature")
        return token
