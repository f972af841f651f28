"""A newcomer can search for a class by its name, and learn from one line what it is."""

import ast
from collections import Counter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "p2pgolf"
MODULES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}
CLASSES = [
    (path, node)
    for path, module in MODULES.items()
    for node in module.body
    if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
]


def test_no_class_name_is_used_twice():
    counts = Counter(node.name for _, node in CLASSES)
    assert len(counts) > 100
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_class_says_what_it_is():
    silent = [f"{path.name}: {node.name}" for path, node in CLASSES if not ast.get_docstring(node)]
    assert silent == []
