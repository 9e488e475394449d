"""One object for each distinct type, constant and attribute set, so that `is` compares them."""

from typing import Any
from weakref import WeakValueDictionary


class Interned(type):
    """A metaclass whose classes return the same object for equal arguments, which must be positional."""

    def __init__(cls, *definition: Any) -> None:
        super().__init__(*definition)
        cls._instances: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()

    def __call__(cls, *arguments: Any) -> Any:
        instance = cls._instances.get(arguments)
        if instance is None:
            instance = cls._instances[arguments] = super().__call__(*arguments)
        return instance
