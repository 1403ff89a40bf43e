"""`python -m benchmarks [NAME ...]` runs the named benchmarks, or all, each in its own process.

A benchmark is a module here that can be run as a script. It exits with 1 if it misses a bar.
"""

import argparse
import subprocess
import sys
from pathlib import Path

NAMES = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if '\nif __name__ == "__main__":' in path.read_text()
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
chosen = parser.parse_args().names or NAMES
if unknown := set(chosen) - set(NAMES):
    parser.error(f"there is no benchmark {min(unknown)!r}; there are: {', '.join(NAMES)}")

short = []
for name in chosen:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        short.append(name)
sys.exit(f"\nFailed or short of a bar: {', '.join(short)}" if short else 0)
