"""The tests compare the package with the program, which `ANIMATOR` names; by default, the debug build."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ANIMATOR", ROOT / "target/debug/animator")).resolve()


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test works in a folder of its own, with a copy of the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("*.cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def program() -> Callable[[str], str]:
    """Runs a command, and gives its standard output."""
    return lambda command: (
        subprocess.run([PROGRAM, *command.split()], check=True, capture_output=True, text=True).stdout
    )
