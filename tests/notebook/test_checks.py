"""An inline check passes only if it could have failed, and its result is always that of the code as it stands."""

import functools
import importlib
import subprocess
import sys
from dataclasses import replace

import numpy
import pytest
from conftest import run_case

from largetensor.cases.fingerprints import Fingerprints
from largetensor.cases.inline import inline_check
from largetensor.cases.scripts import Script
from largetensor.catalog import cases_of, selection
from largetensor.model.errors import BadParameters
from largetensor.model.scale import TINY


def declared(text):
    function = Script(f"/cells/{hash(text)}.py", f"import numpy, pytest\nfrom mxnet import nd\n{text}").execute()["f"]
    return inline_check(function, "nd.sin", "own", "it holds", "forward", True)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return False", "returned something false"),
        ("assert size; return numpy.array([True, False])", "returned something false"),
        ("assert size; return nd.ones(2) == nd.zeros(2)", "returned something false"),
        ("assert size; return True, numpy.bool_(False)", "returned something false"),
        ("assert size; return numpy.ones(0)", "returned something false"),
        ("assert size; return (each for each in [1])", "generator or a coroutine"),
        ("return True", "no assert"),
        ("(nd.sin(nd.ones(3)).asnumpy() == 5).all()", "no assert"),
        ("assert True", "no assert"),
        ("assert (size < 0, 'why')", "no assert"),
        ("for each in []:\n        assert each", "no assert"),
        ("if size < 10_000:\n        assert size", "no assert"),
        ("assert nd.sin(nd.zeros(3)).sum().asscalar() == 0", "never uses `size`"),
        ("def inner():\n        assert size", "no assert"),
    ],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_a_check_that_could_not_have_failed_is_a_mistake(worker, body, said):
    failure = run_case(worker, declared(f"def f(size):\n    {body}"), 20000).failure
    assert failure.ours and said in failure.message


@pytest.mark.parametrize(
    "text",
    [
        "def f(size):\n    assert (\n        0 < size < 2**40\n        and size % 2 == 0\n    ), size",
        "def f(size):\n    numpy.testing.assert_allclose(size, size)",
        "def f(size):\n    if size < 0:\n        raise AssertionError",
        "def f(size):\n    with pytest.raises(ZeroDivisionError):\n        size / 0",
        "def g(n):\n    assert n\ndef f(size):\n    list(map(g, [size]))",
        "def f(size):\n    assert size\n    return True",
        "def f(size):\n    assert all(size > n for n in (1, 2))",
        "from largetensor import view\ndef f(_):\n    assert view(nd.ones(30000)).all()",
    ],
)
def test_every_way_of_asserting_counts(worker, text):
    assert run_case(worker, declared(text), 20000).status == "pass"


def test_a_check_without_an_assert_fails_at_the_smallest_size_too(worker):
    assert run_case(worker, declared("def f(size):\n    pass"), TINY).failure.ours


@pytest.mark.parametrize(
    "text", ["def f(size):\n    yield", "async def f(size):\n    assert size", "async def f(size):\n    yield"]
)
def test_a_function_whose_body_would_not_run_is_refused(text):
    with pytest.raises(BadParameters, match="its asserts would never run"):
        declared(text)


def test_what_is_no_function_is_refused():
    with pytest.raises(BadParameters, match="not a partial"):
        inline_check(functools.partial(print), "nd.sin", "own", "it holds", "forward", True)


def test_a_file_of_checks_keeps_its_asserts_when_python_is_told_to_drop_them():
    program = "from largetensor.cases.scripts import Script; Script('/a.py', 'assert 1 > 2').execute()"
    assert b"AssertionError" in subprocess.run([sys.executable, "-O", "-c", program], capture_output=True).stderr


@pytest.mark.parametrize(
    "text",
    [
        "class K:\n    def g(self, x):\n        return x * {}\ndef f(size):\n    assert K().g(size)",
        "class B:\n    n = {}\nclass K(B):\n    pass\ndef f(size):\n    assert K.n",
        "class K:\n    @staticmethod\n    def g(x):\n        return x * {}\ndef f(size):\n    assert K.g(size)",
        "class K:\n    @property\n    def n(self):\n        return {}\nk = K()\ndef f(size):\n    assert k.n",
        "import functools\n@functools.cache\ndef g():\n    return {}\ndef f(size):\n    assert g()",
        "def f(size, *, n={}):\n    assert n",
    ],
)
def test_a_fingerprint_follows_all_the_code_that_a_check_uses(text):
    twice, again, five_times = (Fingerprints().of(declared(text.format(n))) for n in (2, 2, 5))
    assert twice == again != five_times


def test_a_fingerprint_follows_a_module_of_the_users(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_factors.py").write_text("FACTOR = 2")
    check = declared("import my_factors\ndef f(size):\n    assert my_factors.FACTOR")
    before = Fingerprints().of(check)
    importlib.import_module("my_factors").FACTOR = numpy.int8(5)
    assert Fingerprints().of(check) != before


def test_a_fingerprint_knows_whether_mxnet_is_asked_how_it_rounds():
    record = selection.find("np.floor_divide/vector/float16").record
    both = [cases_of([each], "own") for each in (record, replace(record, rounding_decides=False))]
    assert len({Fingerprints().of(next(iter(cases))) for cases in both}) == 2
