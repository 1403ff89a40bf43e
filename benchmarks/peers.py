"""The systems that we measure against, each in an environment of its own."""

import subprocess
import sys
from pathlib import Path

PEERS = Path(__file__).with_name(".peers")


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of an environment with these requirements, installed on first use."""
    folder, wanted = PEERS / name, "\n".join(requirements)
    python, receipt = folder / "bin" / "python", folder / "installed.txt"
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {name} into {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        receipt.write_text(wanted)
    return python
