"""Reads the public Python API from its page, describes it, and says how a change breaks it.

At each release, run `python -m tests.api.surface` to add what is new to `released.json`. That
never changes an entry that is already there.
"""

import ast
import dataclasses
import inspect
import json
import operator
import re
import textwrap
from enum import Enum
from pathlib import Path
from pkgutil import resolve_name

MANUAL = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text("utf-8")
RELEASED = Path(__file__).with_name("released.json")


def _rows(first_cell):
    """The page's table rows whose first cell fits: that cell's name, and the names after it."""
    rows = re.findall(rf"(?m)^\| {first_cell} \| (.*) \|$", MANUAL)
    return {subject: re.findall(r"`(\w+)`", names) for subject, names in rows}


NAMES = _rows(r"`(p2pgolf[\w.]*)`")  # By module.
MEMBERS = _rows(r"(?:Each of )?`([A-Z][\w.]*)`")  # Of the objects whose other members are internal.


def public_api():
    """Describes every name on the page, as "module:name", with its public members."""
    described = {}
    for module, names in NAMES.items():
        for name in names:
            path = f"{module}:{name}"
            facts = describe(path, resolve_name(path))
            if name in MEMBERS:
                members = [f"{path}.{member}" for member in MEMBERS[name]]
                facts = {path: {}} | {member: facts[member] for member in members}
            described.update(facts)
    return described


def describe(name, thing):
    """The facts about a thing, and about each of its members if it is a class, by name."""
    if not inspect.isclass(thing) or not thing.__module__.startswith(("p2pgolf", "tests")):
        return {name: _function(thing) if inspect.isfunction(inspect.unwrap(thing)) else {}}
    facts = {"bases": [base.__name__ for base in thing.__mro__[1:-1] if base.__name__[0] != "_"]}
    if dataclasses.is_dataclass(thing):
        facts["fields"] = [field.name for field in dataclasses.fields(thing)]
    if issubclass(thing, Enum):
        members = {f"{name}.{member.name}": {"value": member.value} for member in thing}
        return {name: facts} | members
    if inspect.isfunction(thing.__init__) or inspect.isfunction(thing.__new__):
        facts |= _function(thing)
    described = {name: facts}
    for member in sorted(_members(thing)):
        value = getattr(thing, member, None)
        is_method = inspect.isroutine(value) and callable(value)  # A cached property is not.
        described[f"{name}.{member}"] = _function(value) if is_method else {}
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
    entries = public_api() | json.loads(RELEASED.read_text("utf-8"))
    lines = [f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in entries.items()]
    RELEASED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
