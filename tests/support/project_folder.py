"""A project folder, and the command run in it. One warm worker serves most of these tests."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from stepcheck._cli import main
from stepcheck._run import session
from stepcheck._run.cache import store
from stepcheck._run.tasks import JUDGE
from stepcheck._run.workers.pool import Pool

PREAMBLE = """\
from sympy import *
from stepcheck import *
x = Symbol("x", real=True)
n = Symbol("n", integer=True, positive=True)
d = Derivation("{name}")
"""


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def steps(self):
        assert self.out, self.err
        return {step["id"]: step for step in json.loads(self.out)["steps"]}

    @property
    def statuses(self):
        return {name: step["status"] for name, step in self.steps.items()}

    @property
    def rechecked(self):
        return [name for name, step in self.steps.items() if not step["cached"]]


class Project:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def write(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), encoding="utf-8")
        return file

    def derive(self, path, text, name=None):
        """A derivation whose own text starts on line 6."""
        preamble = PREAMBLE.format(name=name or Path(path).stem)
        return self.write(path, preamble + textwrap.dedent(text).lstrip("\n"))

    def edit(self, path, old, new):
        """An edit that leaves the file's time as it was, as a quick one does."""
        file = self.folder / path
        text, before = file.read_text("utf-8"), file.stat()
        assert text.count(old) == 1
        file.write_text(text.replace(old, new), encoding="utf-8")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def command(self, *arguments):
        handler = signal.getsignal(signal.SIGTERM)
        try:
            code = main(arguments)
        except SystemExit as error:
            code = error.code
        finally:
            signal.signal(signal.SIGTERM, handler)
        return Run(code, *self._capsys.readouterr())

    def check(self, *arguments):
        return self.command(*arguments, "--json")

    def start(self, *arguments, **keywords):
        """Python as a process of its own, with workers of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([sys.executable, *arguments], cwd=self.folder, **pipes | keywords)

    def python(self, *arguments, **keywords):
        with self.start(*arguments, **keywords) as process:
            try:
                out, err = process.communicate(timeout=120)
            finally:
                process.kill()
        return Run(process.returncode, out, err)


class LastingPool(Pool):
    def close(self):
        self.cancel()


@pytest.fixture(scope="session")
def pool():
    pool = LastingPool(1, JUDGE)
    yield pool
    Pool.close(pool)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys, pool):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(session, "Pool", lambda *_: pool)
    # An edit to the engine while these tests run must not look like a miss.
    monkeypatch.setattr(store, "environment", lambda: "0" * 64)
    return Project(tmp_path.resolve(), capsys)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """New for each run and common to its workers, so that the bundled proofs are told once."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent
