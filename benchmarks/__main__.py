"""Runs groups of benchmarks, and prints one Markdown table. Progress goes to standard error."""

import argparse
import compileall
import importlib
import platform
import random
import re
import sqlite3
import sys
import time
import traceback
from pathlib import Path

import psutil

import signaldesk
from benchmarks.bench import Bench
from benchmarks.table import HEAD, Missing, line


def groups():
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return [path.stem for path in modules if re.search(r"^def rows\(", path.read_text("utf-8"), re.MULTILINE)]


def load(group):
    return importlib.import_module(f"benchmarks.{group}")


def hardware():
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.+)", info.read_text("utf-8"))
    return (
        f"{psutil.cpu_count()} cores ({named[1] if named else platform.machine()}), "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}."
    )


def run(group, bench):
    """Whether it went without a fault. A fault costs only the rest of its own group."""
    random.seed(1)
    started = time.perf_counter()
    print(line(f"**{group}**", *[""] * 6), flush=True)
    try:
        for row in load(group).rows(bench):
            print(row, flush=True)
    except Missing as missing:
        print(line("**Not measured**", *[""] * 5, str(missing)), flush=True)
    except Exception as error:
        traceback.print_exc()
        print(line("**Failed**", *[""] * 5, repr(error)[:200]), flush=True)
        return False
    print(f"{group} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
    return True


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(groups())}; by default all")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="public data sets: see docs/development.md")
    parser.add_argument("--full", action="store_true", help="search, ranking and reposts at their full sizes")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups()):
        parser.error(f"no group {unknown.pop()}; there are {', '.join(groups())}")
    compileall.compile_dir(signaldesk.__path__[0], quiet=1)  # as installing a wheel does
    print(f"{hardware()}\n\n{HEAD}")
    with Bench(options.data, options.full) as bench:
        went_well = [run(group, bench) for group in options.groups or groups()]
    sys.exit(not all(went_well))


if __name__ == "__main__":
    main()
