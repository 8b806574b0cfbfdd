"""The public interface, read from the package's source without running it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import griffe

from nbs._tools import ROOT

PACKAGE = "isinglit"
# What every example in a docstring may take for granted.
IMPORTS = "import numpy as np, pandas as pd, isinglit as il"


@cache
def package() -> Any:
    """Every definition in the package, with its parsed docstring."""
    return griffe.load(
        PACKAGE,
        search_paths=[ROOT],
        docstring_parser="numpy",
        docstring_options={"warnings": False},
    )


def find(path: str) -> Any:
    """The definition behind a dotted path, or None if it is not ours."""
    root, _, rest = path.partition(".")
    try:
        thing = package()[rest] if root == PACKAGE else None
    except KeyError:
        return None
    return find(thing.target_path) if thing and thing.is_alias else thing


def members(thing: Any) -> dict[str, Any]:
    """A class's public methods and attributes, the inherited ones too.

    A method with no docstring is described by the one that it overrides.
    """
    found = {}
    for owner in [*reversed(thing.mro()), thing] if thing.is_class else []:
        for name, member in owner.members.items():
            if member.is_alias:
                continue
            is_silent = member.is_function and not member.docstring
            if not (name.startswith("_") or is_silent and name in found):
                found[name] = member
    return found


def is_property(thing: Any) -> bool:
    return "property" in thing.labels


def is_record(thing: Any) -> bool:
    """Whether a class is made from its attributes, with no other arguments."""
    made = thing.all_members.get("__init__")
    return not (made and made.lineno)


def arguments(thing: Any) -> list[Any]:
    """What a caller passes to a function, a method or a class."""
    return [p for p in thing.parameters if p.name not in ("self", "cls")]


def sections(thing: Any, *kinds: str) -> list[Any]:
    """The items under some headings of a docstring, such as "returns"."""
    parsed = thing.docstring.parsed if thing.docstring else []
    return [item for s in parsed if s.kind.value in kinds for item in s.value]


def descriptions(thing: Any, *kinds: str) -> dict[str, str]:
    """What a docstring, or that of a base class, says of each name."""
    owners = [*reversed(thing.mro()), thing] if thing.is_class else [thing]
    return {
        name.strip(" *\\"): item.description
        for owner in owners
        for item in sections(owner, *kinds)
        for name in item.name.split(",")
    }


def names_in(annotation: Any) -> Iterator[Any]:
    """The package's classes and aliases that an annotation mentions."""
    if isinstance(annotation, griffe.Expr):
        for part in annotation.iterate(flat=True):
            if isinstance(part, griffe.ExprName) and (
                found := find(part.canonical_path)
            ):
                yield found


def results(thing: Any) -> Iterator[Any]:
    """The classes that a function returns, or that a class hands out."""
    if not thing.is_class:
        kind = thing.returns if thing.is_function else thing.annotation
        yield from (
            n for n in names_in(kind) if n.is_class and not n.is_private
        )
    for member in members(thing).values():
        yield from results(member)


@cache
def public() -> dict[str, Any]:
    """What users can call or get back, by the name that the reference gives.

    These are the names of `__init__.pyi`, those of the modules that it names,
    and the classes of their results.
    """
    named: dict[str, Any] = {}
    for name, alias in stub().items():
        if (thing := find(alias)) and thing.is_module:
            inside = (thing[str(export)] for export in thing.exports)
            named |= {f"{name}.{t.name}": t for t in inside}
        elif thing:
            named[name] = thing
    things = {n: t for n, t in named.items() if t.is_function or t.is_class}
    queue = list(things.values())
    for thing in queue:
        for result in results(thing):
            if result not in queue:
                queue.append(result)
                key = result.name
                if key in things:
                    key = f"{result.module.name}.{key}"
                things[key] = result
    return things


@cache
def stub() -> dict[str, str]:
    """Each top-level name, and the path that it is imported from."""
    path = ROOT / PACKAGE / "__init__.pyi"
    return griffe.visit(PACKAGE, path, path.read_text("utf-8")).imports


def documented() -> list[Any]:
    """The public functions and classes, and their methods and properties."""
    found = {}
    for thing in public().values():
        found[thing.path] = thing
        for member in members(thing).values():
            if member.is_function or is_property(member):
                found[member.path] = member
    return [found[path] for path in sorted(found)]
