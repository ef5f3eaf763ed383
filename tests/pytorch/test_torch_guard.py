"""The guard in PyTorch. A tensor on the meta device, or one that is expanded, has a size and takes no memory."""

import subprocess
import sys
import threading

import pytest
from conftest import run_report

import largetensor
from largetensor import rules
from largetensor.cases import calls
from largetensor.cases.problem import Problem
from largetensor.catalog import catalogue
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE

torch = pytest.importorskip("torch")
F = torch.nn.functional


def of_shape(*shape, **options):
    return torch.empty(shape, device="meta", **options)


def met(call):
    try:
        with largetensor.guard():
            call()
    except largetensor.KnownFault as fault:
        return fault.rules
    return ()


def test_it_stops_a_call_by_any_spelling_and_lets_a_short_one_through():
    x = of_shape(2**30)
    spellings = [x.norm, lambda: torch.linalg.vector_norm(x), lambda: torch.norm(x, p=2), lambda: F.normalize(x, dim=0)]
    assert {met(call) for call in spellings} == {("vector-norm-sum",)}
    assert met(of_shape(2**20).norm) == met(x.double().norm) == met(x.sum) == ()
    assert met(lambda: torch.nn.MaxPool1d(2)(of_shape(1, 1, 2**32 + 2))) == ("pool-length",)


def test_it_sees_the_calls_that_a_function_is_made_of():
    weight = of_shape(2**30, requires_grad=True)
    weight.grad = of_shape(2**30)
    assert met(lambda: torch.nn.utils.clip_grad_norm_([weight], 1.0)) == ("vector-norm-sum",)


def test_a_fault_of_the_gradient_counts_only_while_one_is_wanted():
    rows, table = of_shape(2**26, dtype=torch.int64), of_shape(2, 4, requires_grad=True)
    assert met(lambda: F.embedding(rows, table)) == ("embedding-gradient",)
    assert (
        met(torch.no_grad()(lambda: F.embedding(rows, table))) == met(lambda: F.embedding(rows, table.detach())) == ()
    )


@pytest.mark.parametrize(
    ("call", "shapes", "dtype", "is_stopped"),
    [
        (torch.mm, [(2**25, 64), (64, 1)], torch.int64, True),
        (torch.mm, [(2**16, 2), (2, 2**15)], torch.int64, True),
        (torch.mm, [(2**25 - 1, 64), (64, 1)], torch.int64, False),
        (torch.mm, [(2**25, 64), (64, 1)], torch.int32, False),
        (torch.matmul, [(2**19, 64, 64), (64, 8)], torch.int64, True),
        (torch.matmul, [(2**19, 64, 64), (2**19, 64, 8)], torch.int64, False),
        (lambda x, y: torch.einsum("bij,bjk->bik", x, y), [(2**19, 64, 64), (2**19, 64, 8)], torch.int64, False),
        (lambda x, y: torch.tensordot(x, y, ([0], [1])), [(64, 2**25), (1, 64)], torch.int64, True),
        (torch.mv, [(2**31, 2), (2,)], torch.bfloat16, True),
        (torch.mv, [(2**31 - 1, 2), (2,)], torch.bfloat16, False),
        (torch.mv, [(2**31, 2), (2,)], torch.float32, False),
        (F.linear, [(1, 2), (2**31, 2)], torch.float16, True),
        (F.linear, [(2, 2), (2**31, 2)], torch.float16, False),
    ],
)
def test_a_product_is_judged_by_the_matrices_that_its_kernel_gets(call, shapes, dtype, is_stopped):
    rule = "half-product" if dtype.is_floating_point else "integer-product"
    assert met(lambda: call(*(of_shape(*shape, dtype=dtype) for shape in shapes))) == (rule,) * is_stopped


@pytest.mark.parametrize(("rows", "rules"), [(2**31, ("bfloat16-product",)), (2**31 - 1, ())])
def test_onednn_refuses_too_many_rows_of_bfloat16(rows, rules):
    factors = [of_shape(*shape, dtype=torch.bfloat16) for shape in [(rows, 2), (2, 2)]]
    assert met(lambda: torch.mm(*factors)) == rules


def test_it_follows_a_thread_that_starts_under_it():
    stopped = []

    def work():
        try:
            of_shape(2**30).norm()
        except largetensor.KnownFault:
            stopped.append(True)

    with largetensor.guard():
        (thread := threading.Thread(target=work)).start()
        thread.join()
    work()
    assert stopped == [True]


def test_it_changes_nothing_in_a_training_loop():
    def trained():
        torch.manual_seed(0)
        layers = [torch.nn.Conv2d(3, 8, 3), torch.nn.BatchNorm2d(8), torch.nn.MaxPool2d(2), torch.nn.Flatten()]
        net = torch.nn.Sequential(*layers, torch.nn.Dropout(), torch.nn.Linear(8 * 7 * 7, 10))
        optimizer = torch.optim.Adam(net.parameters())
        for _ in range(3):
            F.cross_entropy(net(torch.randn(16, 3, 16, 16)), torch.randint(10, (16,))).backward()
            torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0)
            optimizer.step()
        return list(net.parameters())

    with largetensor.guard():
        guarded = trained()
    assert all(map(torch.equal, guarded, trained()))


def test_it_agrees_with_the_rules_on_every_case_that_one_is_about(in_torch):
    """The guard sees tensors, and the rules otherwise read code."""
    scale, tried = Scale.of(DEFAULT_SIZE), 0
    for case in (case for case in catalogue() if rules.operator_of(case.op) and not case.native):
        problem = Problem(case, scale, case.dtypes[0], 0)
        wanted = {case.wrt, *case.record.together}
        tensors = {
            name: of_shape(*x.shape, dtype=getattr(torch, x.dtype.name), requires_grad=name in wanted)
            for name, x in problem.inputs.items()
        }
        if expected := {rule.name for rule in calls.predicted(case, scale)}:
            assert set(met(lambda: exec(problem.code, {"torch": torch, **tensors}))) == expected, case.id  # noqa: B023
            tried += 1
    assert tried > 100


def test_a_library_that_is_imported_under_the_guard_is_watched():
    code = "import largetensor\nwith largetensor.guard():\n import torch\n torch.empty(2**30, device='meta').norm()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "largetensor.KnownFault: torch.Tensor.norm(" in done.stderr


SCRIPT = """\
import torch
x = torch.empty(2**32 + 8, device="meta")
torch.dot(x, x)
torch.cummax(x, 0)
torch.sin(x)
print("it ran")
"""


def test_a_script_runs_whole_and_its_calls_are_listed(here):
    (here / "train.py").write_text(SCRIPT)
    done = run_report("--guard", "train.py")
    assert done.returncode == 1
    faults, _, unknown = done.stdout.partition("Past a limit, with no evidence:")
    assert faults.startswith("it ran\n") and "train.py:3: torch.dot(" in faults
    assert "train.py:4: torch.cummax" in unknown and "torch.sin" not in unknown


def test_a_convolution_is_stopped_only_where_onednn_takes_its_general_kernel():
    def convolves(samples, channels=4, **options):
        layer = torch.nn.Conv2d(channels, channels, 3, device="meta", **{"padding": "same"} | options)
        return met(lambda: layer(of_shape(samples, channels, 1024, 1024)))

    assert convolves(1024, groups=2) == convolves(2048, dilation=6) == ("convolution-positions",)
    assert convolves(1023, groups=2) == convolves(1024, groups=2, stride=2, padding=1) == ()
    assert convolves(4096) == convolves(4096, groups=4) == convolves(4096, 16, groups=2) == ()
    assert met(lambda: F.conv1d(of_shape(4, 2**30), of_shape(2, 2, 1), groups=2)) == ("convolution-positions",)
