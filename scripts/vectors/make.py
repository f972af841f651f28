"""Writes protocol/vectors. Every secret is fixed, so each run gives the same bytes."""

import json
from itertools import chain
from pathlib import Path

from scripts.vectors import forged, games, primitives

FOLDER = Path(__file__).resolve().parents[2] / "protocol" / "vectors"


def files():
    """The bytes of each file, by its path in the folder."""
    made, index = {"primitives.json": _listing(_primitives())}, []
    for name, about, record, expected in chain(
        games.sound_games(), games.cheats(), forged.forged_records()
    ):
        path = f"records/{name}.golf"
        assert path not in made
        made[path] = record
        index.append({"file": path, "about": about, **expected})
    return made | {"records.json": _listing(index)}


def _primitives():
    for function, about, inputs, valid in primitives.cases():
        given = json.loads(json.dumps(inputs, default=bytes.hex))
        expect = function(**given) if valid is None else {"valid": valid}
        yield {"function": function.__name__, "about": about, "given": given, "expect": expect}


def _listing(vectors):
    """A key a line, which keeps differences readable."""
    entries = (
        ",\n".join(f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in vector.items())
        for vector in vectors
    )
    return ("[\n" + ",\n".join(f"  {{\n{entry}\n  }}" for entry in entries) + "\n]\n").encode()


def main():
    made = files()
    (FOLDER / "records").mkdir(parents=True, exist_ok=True)
    for stale in FOLDER.glob("records/*.golf"):
        stale.unlink()
    for path, data in made.items():
        (FOLDER / path).write_bytes(data)
    print(f"Wrote {len(made)} files, {sum(map(len, made.values())):,} bytes, to {FOLDER}")


if __name__ == "__main__":
    main()
