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


class InternedByMembers(Interned):
    """For objects whose second argument is a tuple of members, which may lead to a whole module.

    The table holds only their ids, or it would keep that module alive. The object itself keeps the ids valid.
    """

    def __call__(cls, *arguments: Any) -> Any:
        key = (arguments[0], *map(id, arguments[1]), *arguments[2:])
        instance = cls._instances.get(key)
        if instance is None:
            instance = cls._instances[key] = type.__call__(cls, *arguments)
        return instance
