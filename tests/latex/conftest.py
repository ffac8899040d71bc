import pytest

from stepcheck._judge.manuscript import judge_reading
from stepcheck._results import Settings
from stepcheck._state.latex import read_manuscript


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """The steps of a manuscript with this text."""
    path = tmp_path_factory.mktemp("manuscript") / "paper.tex"

    def read(text):
        path.write_text(text, encoding="utf-8")
        return read_manuscript(path).steps

    return read


@pytest.fixture(scope="session")
def judge(read):
    """The verdict on each of those steps."""
    return lambda text: [judge_reading(step, Settings()).verdict for step in read(text)]
