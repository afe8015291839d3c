"""The command line."""

import argparse
import math
import shlex
import shutil
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from .programs import guest

DEFAULT_BUILD_DIR = Path(__file__).resolve().parents[2] / "build" / "release"


def positive(kind):
    def positive_number(text):
        if not 0 < kind(text) < math.inf:
            raise ValueError(text)
        return kind(text)

    return positive_number


def add_build_dir(parser):
    parser.add_argument(
        "--build-dir",
        type=lambda text: Path(text).resolve(),
        default=DEFAULT_BUILD_DIR,
        help="a configured CMake build folder (build/release)",
    )


def _matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns)


def _choose_rows(rows, row_patterns, program_patterns):
    for row in rows:
        programs = [program for program in row.programs if _matches(program.name, program_patterns)]
        if programs and _matches(row.name, row_patterns):
            yield replace(row, programs=programs)


def _with_guest(parser, rows, name, command):
    try:
        words = shlex.split(command)
    except ValueError as error:
        parser.error(f"--guest: {error}")
    if not words or not shutil.which(words[0]):
        parser.error(f"--guest: cannot run '{command}'")
    if any(program.name == name for row in rows for program in row.programs):
        parser.error(f"--guest: the name {name} is taken")
    program = guest(name, *words)
    return [
        replace(row, programs=[*row.programs, program]) if row.takes_guest else row for row in rows
    ]


def parse(rows, rounds, seconds):
    parser = argparse.ArgumentParser(
        description="Measures netpark and its peers in turns, and prints medians and ratios.",
        epilog="groups and rows:\n"
        + "\n".join(f"  {row.group:15} {row.name:24} {row.title}" for row in rows),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    names = {"type": lambda text: text.split(","), "default": ["*"], "metavar": "A,B*"}
    parser.add_argument("--groups", help="only the rows of these groups", **names)
    parser.add_argument("--rows", help="only these rows", **names)
    parser.add_argument("--servers", help="only these programs", **names)
    parser.add_argument(
        "--guest",
        nargs=2,
        metavar=("NAME", "COMMAND"),
        help="one more server for the group http, which serves /, /echo and /room, and names its "
        "address on 127.0.0.1 in its first line",
    )
    parser.add_argument(
        "--rounds", type=positive(int), default=rounds, help="turns of each program (%(default)s)"
    )
    parser.add_argument(
        "--seconds", type=positive(float), default=seconds, help="of load a turn (%(default)s)"
    )
    add_build_dir(parser)
    settings = parser.parse_args()
    if settings.guest:
        rows = _with_guest(parser, rows, *settings.guest)

    group_names = sorted({row.group for row in rows})
    row_names = [row.name for row in rows]
    program_names = sorted({program.name for row in rows for program in row.programs})
    for patterns, known in (
        (settings.groups, group_names),
        (settings.rows, row_names),
        (settings.servers, program_names),
    ):
        for pattern in patterns:
            if not any(fnmatch(name, pattern) for name in known):
                parser.error(f"{pattern} is none of: {', '.join(known)}")
    rows = [row for row in rows if _matches(row.group, settings.groups)]
    settings.rows = list(_choose_rows(rows, settings.rows, settings.servers))
    if not settings.rows:
        parser.error("no row fits those groups, rows and servers")
    return settings
