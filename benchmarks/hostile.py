"""Whether each parser's time grows in step with hostile input: `python -m benchmarks.hostile`."""

import random
import time
from collections.abc import Callable
from itertools import product

from benchmarks.timing import print_table
from tests.support.parsers import PARSERS

SMALL, LARGE = 10_000, 100_000
MIXTURES = 60
# Each # is another name.
STATEMENTS = ("My friend # lives in Ulm. ", "# and ", "I like #, ", "She moves to # on 3 May. ")
# Below this, a ratio is noise.
WORTH_COMPARING_S = 0.01


def seconds(parse: Callable[[str], object], unit: str, size: int, around: str) -> float:
    names = ("".join(letters).title() for letters in product("bdklmrst", "aeiou", repeat=3))
    repeated = (
        "".join(unit.replace("#", next(names)) for _ in range(size // len(unit)))
        if "#" in unit
        else unit * (size // len(unit))
    )
    text = around.replace("_", repeated)
    started = time.process_time()
    parse(text)
    return time.process_time() - started


def main() -> None:
    chance, rows = random.Random(1), []
    for name, (parse, pieces) in PARSERS.items():
        mixed = ["".join(chance.sample(pieces, chance.randint(2, 4))) for _ in range(MIXTURES)]
        frames = ("_", '{"a": [_]}') if "{" in pieces else ("I live in Ulm since May _.",)
        cases = [(unit, around) for unit in (*pieces, *mixed, *STATEMENTS) for around in frames]
        # The slowest at the small size, since whatever grows too fast is among them.
        small = sorted(((seconds(parse, u, SMALL, a), u, a) for u, a in cases), reverse=True)[:6]
        times = [(seconds(parse, unit, LARGE, around), at, unit) for at, unit, around in small]
        growth, unit = max((large / max(at, WORTH_COMPARING_S), unit) for large, at, unit in times)
        rows.append((name, len(cases), f"{max(times)[0]:.2f}", f"{growth:.1f}", f"`{unit!r}`"))
    print_table(("parser", "inputs", "longest, s", "growth for ten times the size", "of"), rows)


if __name__ == "__main__":
    main()
