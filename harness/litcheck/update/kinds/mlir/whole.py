"""The whole output in one block at the end of the file, with a variable for each SSA value and block."""

from collections.abc import Iterator

from litcheck.update.kinds.mlir.values import Scopes, Value, use_of, variable_for
from litcheck.update.kinds.stable_names import free_name
from litcheck.update.kinds.text import TextGenerator


class WholeOutput(TextGenerator):
    name = "mlir"

    def patterns(self, lines: list[str]) -> Iterator[str]:
        scopes = Scopes()
        variables: dict[Value, str] = {}
        holders: dict[str, Value] = {}
        for line in lines:
            pattern, done = "", 0
            for start, end, value, is_first, _ in scopes.mentions(line):
                if is_first:
                    variable = variable_for(value.spelling)
                    if variable in holders and holders[variable].is_in_sight:
                        holders = {name: holder for name, holder in holders.items() if holder.is_in_sight}
                        variable = free_name(f"{variable}_", set(holders))
                    variables[value], holders[variable] = variable, value
                pattern += line[done:start]
                pattern += f"[[{variables[value]}:[^ ,]+]]" if is_first else use_of(variables[value], line, end)
                done = end
            yield (pattern + line[done:]).rstrip() or line
