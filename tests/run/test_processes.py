"""Steps that hang, crash or eat memory; signals; watching. These need processes of their own."""

import json
import signal
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from stepcheck._run.workers import process

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def with_counterpart(project, body):
    project.derive(
        "a.py",
        f"""
        import os, pathlib, sys, time
        def bad(n):
            {body}
        a = d.claim("a", 2 * n, "==", n + n, counterpart=bad, at={{n: 3}})
        d.claim("b", 1, "==", 1, rests_on=a)
        d.claim("c", 1, "==", 1)
        """,
    )


@pytest.mark.parametrize(
    ("body", "timeout", "status", "said"),
    [
        ("time.sleep(999)", "0.5", "undecided", "timed out after 0.5 s"),
        ("import helper; os._exit(3)", "30", "error", "exit code 3"),
        ("sys.exit(0)", "30", "error", "SystemExit"),
        ("held = b'x' * 2**29; time.sleep(999)", "30", "undecided", "memory"),
    ],
)
def test_a_bad_step_costs_only_itself(project, monkeypatch, body, timeout, status, said):
    monkeypatch.setattr(process, "memory_limit", lambda: 2**29)
    with_counterpart(project, body)
    project.write("helper.py", "")
    run = project.check("a.py", "--timeout", timeout)
    assert (run.code, run.statuses) == (1, {"a.a": status, "a.b": "blocked", "a.c": "pass"})
    assert said in run.steps["a.a"]["reason"]
    assert "n" in run.steps["a.a"]["statement"]
    assert run.steps["a.a"]["hint"]


def test_prints_stay_out_of_the_json_and_the_main_process_stays_light(project):
    with_counterpart(project, "os.write(1, b'noise'); return 2 * n")
    project.edit("a.py", "def bad", "print('loading')\ndef bad")
    script = (
        "import sys; from stepcheck._cli import main; code = main();"
        "assert not {'sympy', 'mpmath', 'numpy'} & set(sys.modules); sys.exit(code)"
    )
    runs = []
    # Two at once, which share a cache.
    threads = [
        threading.Thread(target=lambda: runs.append(project.python("-c", script, "a.py", "--json")))
        for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [(run.code, len(run.steps), run.err.count("loading")) for run in runs] == [(0, 3, 1)] * 2


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(worker):
    try:
        return worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGHUP", 129), ("SIGKILL", -9)])
def test_no_process_outlives_the_command(project, name, code):
    child = "import subprocess; subprocess.Popen(['sleep', '999'])"
    with_counterpart(project, f"{child}; pathlib.Path('begun').touch(); sum(range(10**12))")

    def default_interrupt():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    arguments = ("-m", "stepcheck", "a.py", "--jobs", "1")
    with project.start(*arguments, preexec_fn=default_interrupt) as command:
        try:
            eventually((project.folder / "begun").exists)
            workers = psutil.Process(command.pid).children(recursive=True)
            command.send_signal(getattr(signal, name))
            _, err = command.communicate(timeout=60)
        finally:
            command.kill()
    assert command.returncode == code
    assert len(workers) > 1
    assert "Traceback" not in err
    eventually(lambda: all(map(has_ended, workers)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_full_disk_is_a_plain_error(project, options):
    project.derive("a.py", 'd.claim("a", 1, "==", 1)')
    with Path("/dev/full").open("w") as full:
        run = project.python("-m", "stepcheck", "a.py", *options, stdout=full)
    assert (run.code, run.err.count("\n"), "No space" in run.err) == (2, 2, True)


def test_watch_follows_saves_and_survives_what_does_not_load(project):
    helper = project.write("work/h.py", "def g(n): return 2 * n")

    def save(factor):
        """Without truncating it first, or the watcher may read an empty file."""
        with helper.open("r+") as file:
            file.write(f"def g(n): return {factor} * n")

    project.derive(
        "work/a.py",
        """
        from h import g
        d.claim("a", 2 * n, "==", n + n, counterpart=g, at={n: 3})
        d.claim("b", 1, "==", 1)
        """,
    )
    with project.start("-m", "stepcheck", "work", "--watch", "--json", "--jobs=1") as command:
        guard = threading.Timer(120, command.kill)
        guard.start()

        def said():
            lines = []
            while not (line := command.stderr.readline()).startswith("Watching"):
                assert line, lines
                lines.append(line)
            return "".join(lines)

        def report(*news):
            lines = said().splitlines()
            assert len(lines) == len(news), lines
            assert all(piece in line for piece, line in zip(news, lines, strict=True)), lines
            steps = json.loads(command.stdout.readline())["steps"]
            return [(step["status"], step["cached"]) for step in steps]

        try:
            assert report() == [("pass", False), ("pass", False)]
            workers = psutil.Process(command.pid).children()
            save("3")
            news = (
                "a is false",
                "2",
                "at n = 3:  left 6",
                "FAIL  a.a is false; looking for a repair",
            )
            assert report(*news) == [("fail", False), ("pass", True)]
            save("(")
            assert "h.py:1: Syntax error" in said()
            save("2")
            assert report() == [("pass", False), ("pass", True)]
            project.derive("work/b.py", 'd.claim("c", 1, "==", 1)')
            assert report() == [("pass", False), ("pass", True), ("pass", False)]
            assert psutil.Process(command.pid).children() == workers
        finally:
            guard.cancel()
            command.kill()
