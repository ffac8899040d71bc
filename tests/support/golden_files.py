"""The files that hold the wording of reports."""

import os
from pathlib import Path

GOLDEN = Path(__file__).parent.parent / "report" / "golden"


def assert_golden(name, text):
    """After a deliberate change of wording, run with UPDATE_GOLDEN=1 and read the diff."""
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / name).write_text(text, "utf-8")
    assert text == (GOLDEN / name).read_text("utf-8")
