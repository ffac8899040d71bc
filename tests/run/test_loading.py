import pytest

TRUE = 'd.claim("{}", (x + 1)**2, "==", x**2 + 2*x + 1)\n'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\nd.claim(", "a.py:7: Syntax error"),
        ("\ny = z", "a.py:7: Loading raised NameError"),
        ("\nimport no_such_module", "a.py:7: Loading raised ModuleNotFoundError"),
        ("\nraise SystemExit(0)", "a.py:7: Loading raised SystemExit"),
        ("\nraise KeyboardInterrupt", "a.py:7: Loading raised KeyboardInterrupt"),
        ("\ninput()", "a.py:7: Loading raised EOFError"),
        ("\nSum(x, 3)", "a.py:7: Loading raised"),
        ('\nd.claim("b", Eq(x, x))', "a.py:7: A statement needs sides"),
        ("\n" + TRUE.format("eq1"), "a.py:7: The id a.eq1 is a duplicate"),
        ('\nd.claim("b", x, "==", x, by="eq2")', "a.py:7: a.b rests on a.eq2"),
        ('\nd.claim("b", x, "==", x, rests_on="b")', "a.py:7: These steps form a cycle"),
        ('\nd.skip("b", "", rests_on="c"); d.skip("c", "", rests_on="b")', "a.b -> a.c -> a.b"),
        ('\nd.claim("b", quantity("f")(x), "==", x)', "a.py:7: a.b uses the quantity f"),
    ],
)
def test_a_file_that_does_not_load_gets_a_short_message_with_the_place(project, text, said):
    project.derive("a.py", TRUE.format("eq1") + text.lstrip("\n"))
    run = project.check("a.py")
    assert (run.code, run.out) == (2, "")
    assert said in run.err
    assert "Traceback" not in run.err
    assert len(run.err.splitlines()) <= 4


@pytest.mark.parametrize("content", [b"x = '\xe9'\n", b"x = 1\0\n", b"# coding: none\n"])
def test_bytes_that_are_not_python_are_refused(project, content):
    (project.folder / "a.py").write_bytes(content)
    run = project.check("a.py")
    assert run.code == 2
    assert "a.py:1" in run.err


def test_an_error_in_an_imported_module_points_there(project):
    project.derive("a.py", "import helper")
    project.write("helper.py", "\n\n1 / 0")
    assert "helper.py:3: Loading raised ZeroDivisionError" in project.check("a.py").err


def test_a_file_that_ends_the_process_is_named(project):
    project.derive("a.py", "import os; os._exit(0)")
    run = project.check("a.py")
    assert run.code == 2
    assert "a.py:1: Loading this file ended the process" in run.err


def test_the_order_is_by_derivation_then_section_then_statement(project):
    project.write("derivations/__init__.py", '__all__ = ["z", "absent"]')
    project.derive("derivations/a.py", TRUE.format("only"))
    project.derive(
        "derivations/z.py",
        """
        for name, number in zip("pqrstu", ["A", "10", "2.10", "2.9", "2", "2"]):
            d.section(number, "").skip(name, "words")
        """,
    )
    assert list(project.check().steps) == ["z.t", "z.u", "z.s", "z.r", "z.q", "z.p", "a.only"]


@pytest.mark.parametrize("initialiser", [True, False])
def test_own_folders_win_over_the_bundled_ones(project, initialiser):
    for folder in ("derivations", "numerics") if initialiser else ():
        project.write(f"{folder}/__init__.py", "")
    project.write("numerics/cover.py", "def count(n): return 2 * n")
    project.derive("derivations/base.py", "", name="mine")
    project.write(
        "derivations/part/one.py",
        """
        from numerics.cover import count
        from ..base import d
        from derivations.base import n
        d.claim("eq1", n + n, "==", 2 * n, counterpart=count)
        """,
    )
    assert project.check().statuses == {"mine.eq1": "pass"}
    assert "your own derivations" in project.command().out
    assert project.check("derivations/part/one.py").statuses == {"mine.eq1": "pass"}


def test_a_file_anywhere_can_use_the_bundled_numerics(project):
    text = 'd.claim("a", 2**n, "==", 2**n, counterpart=lambda n: count(n, n), at={n: 3})'
    project.derive("far/away/a.py", "from numerics.cover import count\n" + text)
    assert project.check("far/away/a.py").statuses == {"a.a": "pass"}


def test_a_file_may_extend_the_import_path_to_its_own_numerics(project):
    project.write("far/numerics/mine.py", "k = 1")
    text = "import sys; sys.path.insert(0, 'far'); from numerics.mine import k\n"
    project.derive("far/away/a.py", text + 'd.claim("a", k, "==", 1)')
    assert project.check("far/away/a.py").statuses == {"a.a": "pass"}


def test_a_file_runs_once_by_whatever_name_it_is_imported(project):
    project.derive("work/a.py", TRUE.format("eq1"))
    project.write("work/b.py", "from a import d, x\n" + TRUE.format("eq2"))
    project.write("work/c.py", "from .a import d, x\n" + TRUE.format("eq3"))
    assert list(project.check("work").steps) == ["a.eq1", "a.eq2", "a.eq3"]
    assert list(project.check("work/b.py").steps) == ["a.eq2"]


@pytest.mark.parametrize("file", ["random.py", "z3.py", "my paper.v2.py", "1.py", "θ.py"])
def test_a_file_may_have_any_name(project, file):
    project.derive(file, "import random, z3; random.Random, z3.Real\n" + TRUE.format("eq1"), "a")
    assert project.check(file).statuses == {"a.eq1": "pass"}


def test_two_helpers_of_one_name_are_never_confused(project):
    for name, value in (("a", 1), ("b", 2)):
        project.write(f"{name}/helper.py", f"value = {value}")
        project.derive(f"{name}/{name}.py", 'import helper\nd.claim("c", helper.value, "==", 1)')
    assert "could mean" in project.check(".").err
    for name in "ab":
        project.edit(f"{name}/{name}.py", "import helper", "from . import helper")
    assert project.check(".").statuses == {"a.c": "pass", "b.c": "fail"}


def test_a_module_may_rest_on_siblings_that_it_does_not_import(project):
    project.derive("work/__init__.py", 'f = quantity("f")', name="w")
    project.write("work/a.py", 'from work import *\nd.claim("a", f(x), "==", x, rests_on="c")')
    project.write("work/b.py", 'from . import *\nd.define("b", f(x), x)\n' + TRUE.format("c"))
    assert project.check("work/a.py").statuses == {"w.a": "pass"}


def test_tests_and_environments_in_a_folder_are_left_alone(project):
    project.derive("a.py", TRUE.format("eq1"))
    for path in ("test_a.py", "setup.py", ".hidden/b.py", "env/b.py", "env/pyvenv.cfg"):
        project.write(path, "raise SystemExit")
    assert project.check(".").code == 0


def test_a_file_cannot_change_the_precision_of_later_steps(project):
    project.derive(
        "a.py",
        """
        import mpmath
        assert mpmath.mp.dps == 15
        mpmath.mp.dps = 3
        d.claim("a", 1, "==", 1)
        """,
    )
    assert [project.check("a.py", "--no-cache").code for _ in range(2)] == [0, 0]
