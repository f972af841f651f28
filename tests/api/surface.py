"""Describes the public Python API, and says how one description breaks another.

Run as a script, it prints the list for whichever p2pgolf is on the path. `released.json` was
printed in this way from the release, commit 201aec0, and is never made again.
"""

import ast
import dataclasses
import inspect
import json
import operator
import pkgutil
import re
import textwrap
from enum import Enum
from importlib import import_module

PACKAGES = ("p2pgolf.rules", "p2pgolf.crypto")
MODULES = (
    *("p2pgolf.bots", "p2pgolf.audit.verdict", "p2pgolf.session.events"),
    *("p2pgolf.node.plans", "p2pgolf.node.commands", "p2pgolf.node.events"),
)


def public_names():
    """Each as "module:name". A name that a module merely imports is not one of its own."""
    modules = [
        found.name
        for package in PACKAGES
        for found in pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    ]
    for module in (*modules, *MODULES):
        for statement in ast.parse(inspect.getsource(import_module(module))).body:
            yield from (f"{module}:{name}" for name in _defined(statement) if name[0] != "_")
    yield "p2pgolf.node.node:Node"


def _defined(statement):
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = getattr(statement, "targets", None) or [statement.target]
        return [node.id for it in targets for node in ast.walk(it) if isinstance(node, ast.Name)]
    return [statement.name] if hasattr(statement, "name") else []


def describe(name, thing):
    """The facts about a thing, and about each of its members if it is a class, by name."""
    if not inspect.isclass(thing) or not thing.__module__.startswith(("p2pgolf", "tests")):
        return {name: _function(thing) if inspect.isfunction(inspect.unwrap(thing)) else {}}
    facts = {"bases": [base.__name__ for base in thing.__mro__[1:-1] if base.__name__[0] != "_"]}
    if dataclasses.is_dataclass(thing):
        facts["fields"] = [field.name for field in dataclasses.fields(thing)]
    if issubclass(thing, Enum):
        return {name: facts} | {f"{name}.{it.name}": {"value": it.value} for it in thing}
    if inspect.isfunction(thing.__init__) or inspect.isfunction(thing.__new__):
        facts |= _function(thing)
    described = {name: facts}
    for member in sorted(_members(thing)):
        value = getattr(thing, member, None)
        described[f"{name}.{member}"] = _function(value) if inspect.isroutine(value) else {}
    return described


def _members(cls):
    """Its public methods, properties and fields, and the attributes that it sets on `self`."""
    names = set()
    for owner in cls.__mro__:
        if owner.__module__.startswith(("p2pgolf", "tests")):
            names |= {*vars(owner), *inspect.get_annotations(owner)}
            for method in filter(inspect.isfunction, vars(owner).values()):
                names |= _set_on_self(method)
    return {name for name in names if name[0] != "_"}


def _set_on_self(method):
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(method)))
    except OSError:  # a dataclass's methods have no source
        return set()
    return {
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
    }


def _function(function):
    facts = {"positional": [], "keyword": []}
    for parameter in inspect.signature(function).parameters.values():
        by_name = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        text = str(parameter.replace(annotation=parameter.empty))
        facts["keyword" if by_name else "positional"].append(re.sub(r" at 0x\w+", "", text))
    return facts | {"async": inspect.iscoroutinefunction(function)}


def breaks(old, new):
    """How a program that relies on the description `old` could fail with `new`."""
    for name, was in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        for fact, before in was.items():
            after = new[name].get(fact)
            if after is None or not _KEEPS.get(fact, operator.eq)(before, after):
                yield f"{name}: {fact} was {before}, and is {after}"


def _keeps_positional(before, after):
    """A parameter may gain a default. New ones come last, and may be left out."""
    kept = (old in (new, new.partition("=")[0]) for old, new in zip(before, after, strict=False))
    return len(after) >= len(before) and all(kept) and all(map(_optional, after[len(before) :]))


def _keeps_keywords(before, after):
    return set(before) <= set(after) and all(map(_optional, set(after) - set(before)))


def _optional(parameter):
    return "=" in parameter or parameter.startswith("*")


_KEEPS = {
    "positional": _keeps_positional,
    "keyword": _keeps_keywords,
    "fields": lambda before, after: after[: len(before)] == before,
    "bases": lambda before, after: set(before) <= set(after),
}


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name)}: {json.dumps(facts)}"
        for public in public_names()
        for name, facts in describe(public, pkgutil.resolve_name(public)).items()
    ]
    print("{", ",\n".join(lines), "}", sep="\n")
