"""One layer of a model, in paged memory. The limits shrink with the size, so these take the same code as real ones."""

import pytest
from mxnet import nd, np, npx
from mxnet.gluon import nn
from networks import Learns, legacy, traced

from largetensor.cases.scripts import Script
from largetensor.control.process import WorkerLost
from largetensor.libraries.mxnet.models import graphs
from largetensor.libraries.mxnet.models.networks import parse_shapes
from largetensor.libraries.mxnet.models.requests import LayerBackward, LayerForward, PlanLayer
from largetensor.model.attempts import Checked, Kind
from largetensor.model.sizes import GIB
from largetensor.worker.requests import Start


def planned(worker, layer, *shapes):
    named = {f"data{number}": shape for number, shape in enumerate(shapes)}
    given = parse_shapes(named)
    node = graphs.Graph(traced(Learns(layer), **named), given).nodes(given)[-1]
    worker.prepare()
    return worker.ask(PlanLayer(node, 0), 120)


def outcomes(worker, exercise, fault="", checked=Checked.COMPLETE, budget=GIB):
    """Up to the first that does not pass."""
    code = f"import mxnet, planted\nfrom largetensor.libraries.mxnet.adapter import view\n{fault}"
    worker.retire()
    worker.prepare(Start(scripts=(Script("fault.py", code),)))
    try:
        found = [worker.ask(LayerForward(exercise, 0, budget, checked), 120)]
        while found[-1].passed and len(found) <= len(exercise.backward):
            found.append(worker.ask(LayerBackward(len(found)), 120))
        return found
    finally:
        worker.retire()


def spoiling(op, index):
    return f"real = mxnet.nd.{op}\nmxnet.nd.{op} = lambda *x, **k: planted.put(real(*x, **k), {index}, 1e3)"


@pytest.mark.parametrize(
    ("layer", "shapes"),
    [
        (nn.Conv3D(8, 3), [(60, 1, 16, 16, 16)]),
        (nn.Conv2DTranspose(16, 4, 2, 1), [(1, 2, 100, 100)]),
        (nn.BatchNorm(scale=False), [(40, 16, 32, 32)]),
        (nn.SyncBatchNorm(in_channels=16, num_devices=1), [(40, 16, 32, 32)]),
        (nn.Activation("relu"), [(1, 2**20)]),
        (lambda x: npx.softmax(x, temperature=2), [(2, 2**19)]),
        (legacy(nd.mean, axis=1, exclude=True), [(2**16, 4, 4)]),
        (lambda x: np.dot(x.T, x), [(2**16, 16)]),
        (legacy(nd.amp_cast, dtype="bfloat16"), [(2**16, 16)]),
        (npx.gather_nd, [(100, 100, 64), "2,500:int32"]),
    ],
    ids=["conv3d", "deconvolution", "unscaled", "sync", "relu", "temperature", "exclude", "gram", "bfloat16", "gather"],
)
def test_a_sound_layer_passes_forward_and_backward(worker, layer, shapes):
    exercises = planned(worker, layer, *shapes)
    assert isinstance(exercises, list) and exercises[-1].backward, exercises
    for exercise in exercises:
        assert [each.failure for each in outcomes(worker, exercise)] == [None] * (1 + len(exercise.backward))


def test_one_wrong_element_and_a_gradient_without_its_last_terms_are_found_in_one_large_sample(worker):
    (exercise,) = planned(worker, nn.Conv2D(32, 3, padding=1), (1, 2, 300, 300))
    (forward,) = outcomes(worker, exercise, spoiling("Convolution", 2_345_678))
    assert (forward.failure.index, forward.failure.count) == (2_345_678, 1)
    # The input's gradient stays right, and the weight's is off by too little for ordinary values to show.
    fault = """
real, convolve, given = mxnet.autograd.backward, mxnet.nd.Convolution, []
mxnet.nd.Convolution = lambda *inputs, **options: (given.extend(inputs), convolve(*inputs, **options))[1]

def backward(outputs, heads, retain_graph):
    real(outputs, heads, retain_graph=True)
    right = view(given[0].grad).copy()
    view(heads[0]).reshape(-1)[-100:] = 0
    real(outputs, heads, retain_graph=True)
    view(given[0].grad)[:] = right

mxnet.autograd.backward = backward
"""
    _, ordinary, needles = outcomes(worker, exercise, fault)
    assert ordinary.passed and "in the gradient of function.weight" in needles.failure.message


def test_a_sum_that_stops_growing_is_imprecise(worker):
    ordinary, _ = planned(worker, nn.GlobalAvgPool1D(), (1, 1, 2**25 + 2**24))
    assert outcomes(worker, ordinary)[0].failure.kind is Kind.IMPRECISE


def test_a_layer_that_would_be_asked_for_nothing_past_a_limit_is_unknown(worker):
    # Its second input numbers the images, and nothing tells the check so.
    rotated = legacy(nd.contrib.RROIAlign, pooled_size=(1, 1), spatial_scale=1)
    assert "stay under a limit" in planned(worker, rotated, (4100, 2**13, 4, 4), (2, 6))


def test_a_kernel_that_strides_through_more_than_the_budget_is_checked_in_windows(worker):
    inference, _ = planned(worker, nn.BatchNorm(), (1100, 64, 32, 32))
    budget, last = GIB // 2, 1100 * 64 * 32 * 32 - 1
    strides = """
def by_channel(x, *others, **options):
    out = mxnet.nd.empty(x.shape)
    for channel in range(64):
        view(out)[:, channel] = 0

mxnet.nd.BatchNorm = by_channel
"""
    with pytest.raises(WorkerLost) as lost:
        outcomes(worker, inference, strides, budget=budget)
    assert lost.value.outcome.out_of_memory
    (sound,) = outcomes(worker, inference, "", Checked.WINDOWS, budget)
    assert sound.passed and 0 < sound.share < 0.1
    (faulty,) = outcomes(worker, inference, spoiling("BatchNorm", last), Checked.WINDOWS, budget)
    assert faulty.failure.index == last
