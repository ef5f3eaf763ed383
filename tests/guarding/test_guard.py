"""`with largetensor.guard():`, on real MXNet. Large arrays have a shape and no memory, and no operator gets to them."""

import inspect
import threading
import warnings
from contextlib import suppress

import numpy
import pytest

from largetensor import KnownFault, KnownFaultWarning, guard, rules
from largetensor.cases.calls import predicted
from largetensor.cases.problem import Problem
from largetensor.catalog import selection
from largetensor.control import index
from largetensor.libraries.mxnet import adapter as mxnet_adapter
from largetensor.libraries.mxnet import kernels
from largetensor.model.errors import BadParameters
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE

# isort: split
import mxnet as mx
from mxnet import autograd, gluon, nd, np, npx
from mxnet.numpy import split as imported_split
from unallocated import Reached, nd_array, nothing_large_runs, np_array

from largetensor.libraries.mxnet.guard import functions, library, watching

TABLE, CUT = (8400064, 64), 8_388_700
LONG = 2**32 + 2**16


@pytest.fixture(autouse=True)
def safely():
    with mx.util.np_shape(True), mx.util.np_array(True), nothing_large_runs():
        yield


def met(call, **options):
    """The names of the rules for which the guard stops the call."""
    try:
        with guard(**options), suppress(Reached):
            call()
    except KnownFault as fault:
        return set(fault.rules)
    return set()


def recorded(call):
    def while_recording():
        with autograd.record():
            call()

    return while_recording


def test_a_call_is_stopped_with_its_condition_and_its_way_round():
    with pytest.raises(KnownFault) as stopped, guard():
        np.split(np_array(*TABLE), [CUT])
    rule, message = rules.named("split-offset"), " ".join(str(stopped.value).split())
    assert stopped.value.rules == (rule.name,)
    assert "<float32 (8400064, 64)>" in message and rule.when in message and rule.advice in message


def test_the_limit_is_the_rules_own():
    assert met(lambda: np.split(np_array(*TABLE), [2**23]))
    assert not met(lambda: np.split(np_array(*TABLE), [2**23 - 1]))
    assert not met(lambda: np.split(np_array(*TABLE, dtype="float64"), [CUT]))
    assert met(lambda: nd.mean(nd_array(2**30)))
    assert not met(lambda: nd.take(nd_array(2**26, 64), nd.array([3, 2**26 - 8])))
    assert met(lambda: nd.take(nd_array(2**31 + 8, 2), nd.array([1]), axis=1)) == {"take-outer"}


SPLITS = {
    "imported before": lambda x: imported_split(x, [CUT]),
    "keywords": lambda x: np.split(axis=-2, indices_or_sections=(CUT,), ary=x),
    "NumPy's integers": lambda x: np.split(x, [numpy.int64(CUT)], numpy.int32(0)),
    "a set": lambda x: np.split(x, {CUT}),
    "sections": lambda x: np.split(x, TABLE[0] // 64),
    "vsplit": lambda x: np.vsplit(x, [CUT]),
    "array_split": lambda x: np.array_split(x, [CUT]),
    "the inner module": lambda x: nd.np.split(x, [CUT]),
    "NumPy's dispatch": lambda x: numpy.split(x, [CUT]),
    "nd": lambda x: nd.split_v2(x.as_nd_ndarray(), (CUT,)),
    "a method": lambda x: x.as_nd_ndarray().split_v2((CUT,)),
    "the registered name": lambda x: nd._internal._split_v2(x.as_nd_ndarray(), indices=(0, CUT), axis=0),
    "a block": lambda x: gluon.nn.Lambda(lambda x: np.split(x, [CUT]))(x),
    "npi": lambda x: nd.numpy._internal.split(x, (0, CUT), 0),
}
MEANS = {
    "a method": lambda x: x.mean(),
    "a method of nd": lambda x: x.as_nd_ndarray().mean(axis=(0, 1)),
    "nd.op": lambda x: nd.op.mean(data=x.as_nd_ndarray()),
    "NumPy's dispatch": lambda x: numpy.sum(x),
    "a dtype": lambda x: np.sum(x, dtype=numpy.float32),
    "out": lambda x: np.sum(x, out=np.zeros(())),
    "a view": lambda x: x.as_nd_ndarray().reshape(-1).sum(),
    "a symbol": lambda x: nd.CachedOp(mx.sym.mean(mx.sym.var("x")))(x.as_nd_ndarray()),
}


@pytest.mark.parametrize("spelling", SPLITS)
def test_no_spelling_of_a_split_gets_past(spelling):
    assert met(lambda: SPLITS[spelling](np_array(*TABLE))) == {"split-offset"}


def test_a_graph_is_held_to_the_rules_at_each_shape_that_it_runs_at():
    block = gluon.nn.HybridLambda(lambda x: np.split(x * 2, 2, axis=0))
    block.hybridize()
    with guard():
        block(np.ones((8, 2)))
        with pytest.raises(KnownFault, match="split-offset"):
            block(np_array(2**24, 64))


@pytest.mark.parametrize("spelling", MEANS)
def test_no_spelling_of_a_long_sum_gets_past(spelling):
    assert met(lambda: MEANS[spelling](np_array(2**15, 2**15)))


@pytest.mark.parametrize(
    ("call", "rule"),
    [
        (lambda: np_array(LONG)[LONG - 9 : LONG - 1], "slice-position"),
        (lambda: nd_array(LONG)[numpy.int64(LONG - 9) :], "slice-position"),
        (lambda: np_array(LONG)[-9:], "slice-position"),
        (lambda: np_array(LONG)[np.array(-9, dtype="int64") :], "slice-position"),
        (lambda: np.unique_values(np_array(LONG)), "unique-refusal"),
        (lambda: np.median(np_array(2**25)), "percentile-position"),
        (lambda: np.linalg.tensordot(np_array(2**30), np_array(2**30), 1), "product-sum"),
        (lambda: np_array(LONG)[np_array(LONG, dtype="bool")], "boolean-mask-row"),
        (lambda: np_array(2**16, 2**16)[np_array(2**16, 2**16, dtype="bool")], "boolean-mask-row"),
        (lambda: nd.numpy._internal.amp_cast(np_array(LONG), dtype="float32"), "amp-dimension"),
        (lambda: np.tile(A=np.ones(2), reps=2**31), "tile-count"),
        (lambda: np_array(2**22, 1).repeat(1024), "repeat-counts"),
        (lambda: np_array(2**31 + 8, 2).take(np.array([1]), 1), "take-outer"),
        (lambda: npx.topk(np_array(LONG), k=2**31), "topk-count"),
        (lambda: nd_array(LONG, 1).tostype("row_sparse"), "storage-row"),
        (lambda: gluon.nn.MaxPool1D()(np_array(1, 1, LONG)), "pooling-dimension"),
        (lambda: np.isnan(x=np_array(4, dtype="bfloat16")), "bfloat16-finite"),
        (recorded(lambda: np.polyval(p=np.ones(3), x=np_array(4, gradient=True))), "polyval-request"),
    ],
)
def test_indexing_methods_and_blocks_are_watched(call, rule):
    assert rule in met(call)


def test_an_option_counts_wherever_it_stands_and_whatever_came_before():
    image = nd.ones((2, 2, 3))
    assert not met(lambda: nd.image.random_flip_left_right(image, 10.5))
    assert met(lambda: [nd.image.random_flip_left_right(image, p=chance) for chance in (10.5, 0.5)])


def test_every_function_that_a_rule_names_is_watched():
    public = {each.public for each in functions.watched()}
    for spelling in rules.spellings():
        function, is_a_method = library.function(spelling), spelling.startswith(("NDArray.", "np.ndarray."))
        assert "." not in spelling or function in public or (function and is_a_method), spelling


def test_every_name_that_mxnet_registers_for_a_faulty_kernel_has_its_rules():
    faulty = {kernel for name, kernel in kernels.names().items() if name in rules.spellings()}
    missed = {name for name, kernel in kernels.names().items() if kernel in faulty and not rules.for_operator(name)}
    # The first calls another kernel than that of its name. The others hand on to functions that are watched.
    assert missed == {"np.random.power", "np.linalg.trace", "np.linalg.tensordot"}


@pytest.mark.parametrize("layer", [gluon.nn.BatchNorm, gluon.nn.BatchNormReLU])
def test_a_layer_with_a_fused_activation_meets_the_rules_of_the_plain_one(layer):
    block = layer(in_channels=2)
    block.initialize()
    assert "batch-norm-sum" in met(recorded(lambda: block(np_array(2**30, 2))))


def test_an_inner_function_has_the_defaults_of_the_public_one():
    for each in functions.watched():
        public, own = (inspect.signature(function).parameters for function in (each.public, each.function))
        read = public.keys() & rules.spellings()[each.spelling].defaults.keys()
        assert {name: public[name].default for name in read} == {name: own[name].default for name in read}, (
            each.spelling
        )


def test_a_case_of_each_operator_and_rule_is_stopped_for_what_the_rules_predict():
    scale, tried = Scale.of(DEFAULT_SIZE), set()
    stored = index.stored()
    for case in selection.everything().values():
        if case.op.startswith("gluon.loss.") or (stored and not stored.entries[case.id].rules):
            continue  # a loss runs other operators before its mean
        is_plain = case.layout and not (case.native or case.record.is_retyped or "\n" in case.record.template)
        expected = {rule.name for rule in predicted(case, scale)} if is_plain else set()
        if not expected or (key := (case.op, *sorted(expected))) in tried:
            continue
        tried.add(key)
        problem, make = (
            Problem(case, scale, case.dtypes[0], 0),
            np_array if mxnet_adapter.takes_np(case.op) else nd_array,
        )
        wanted = [case.wrt, *case.record.together] if case.wrt else []
        arrays = {
            name: make(*tensor.shape, dtype=str(tensor.dtype), gradient=name in wanted)
            for name, tensor in problem.inputs.items()
        }
        with autograd.record() if wanted else autograd.pause():
            assert met(lambda: mxnet_adapter.execute(problem.code, arrays)) == expected, case.id  # noqa: B023
    assert len(tried) > 100


def test_a_fault_of_the_gradient_counts_only_where_one_will_be_taken():
    leaf, constant = np.ones((2, 2)), np.ones((2, 2))
    leaf.attach_grad()
    assert not met(lambda: np.rot90(leaf))
    assert not met(recorded(lambda: np.rot90(constant)))
    assert not met(recorded(lambda: np.rot90((leaf * 2).detach())))
    assert met(recorded(lambda: np.rot90(leaf))) == {"rot90-gradient"}
    # The same shapes and arguments were harmless a moment ago.
    assert met(recorded(lambda: [np.rot90(constant), np.rot90(leaf * 2)])) == {"rot90-gradient"}


@pytest.mark.parametrize("is_hybridized", [False, True])
def test_a_layer_whose_weight_is_frozen_meets_the_fault_of_its_bias(is_hybridized):
    for frozen, expected in {"": set(), "weight": {"bias-alone"}, "weight bias": set()}.items():
        layer = gluon.nn.Dense(3, in_units=2)
        layer.initialize()
        layer.hybridize(is_hybridized)
        for name in frozen.split():
            getattr(layer, name).grad_req = "null"
        assert met(recorded(lambda: layer(np.ones((4, 2))))) == expected  # noqa: B023


def train(is_hybridized):
    mx.random.seed(1)
    layers = [gluon.nn.Conv2D(4, 3), gluon.nn.BatchNorm(), gluon.nn.LeakyReLU(0.1), gluon.nn.MaxPool2D()]
    net = gluon.nn.HybridSequential()
    net.add(*layers, gluon.nn.Dropout(0.2), gluon.nn.Dense(8, "relu"), gluon.nn.LayerNorm(), gluon.nn.Dense(3))
    net.initialize()
    net.hybridize(is_hybridized)
    images, labels = np.random.uniform(size=(16, 1, 8, 8)), np.arange(16) % 3
    trainer, metric = gluon.Trainer(net.collect_params(), "adam"), gluon.metric.Accuracy()
    for batch, truth in gluon.data.DataLoader(gluon.data.ArrayDataset(images, labels), 4):
        with autograd.record():
            loss = gluon.loss.SoftmaxCrossEntropyLoss()(scores := net(batch), truth).mean()
        loss.backward()
        trainer.step(1)
        metric.update(truth, scores)
    return [each.data().asnumpy().tobytes() for each in net.collect_params().values()], metric.get()


@pytest.mark.parametrize("is_hybridized", [False, True])
def test_a_training_loop_runs_and_gives_the_same_bits(is_hybridized):
    with guard():
        guarded = train(is_hybridized)
    assert guarded == train(is_hybridized)


def test_mxnets_own_errors_come_through():
    for call in (
        lambda: np.split(np.ones(3), 2),
        lambda: nd.take(),
        lambda: np.ones(3)[5],
        lambda: np.sum(np.ones(2), 7),
    ):
        with pytest.raises(Exception) as plain:
            call()
        with pytest.raises(plain.type), guard():
            call()


def test_warn_lets_the_call_run_and_names_the_users_line_once():
    leaf = np.ones((2, 2))
    leaf.attach_grad()
    with warnings.catch_warnings(record=True) as caught, guard(warn=True), autograd.record():
        warnings.simplefilter("always")
        turned = [(np.rot90(leaf), inspect.currentframe().f_lineno) for _ in range(3)]
    assert [(each.category, each.filename, each.lineno) for each in caught] == [
        (KnownFaultWarning, __file__, turned[0][1])
    ]
    assert turned[2][0].shape == (2, 2)


def test_a_rule_can_be_allowed_and_the_innermost_guard_decides():
    def cut():
        np.split(np_array(*TABLE), [CUT])

    with guard():
        assert not met(cut, allow="split-offset")
        assert met(cut, allow=["split-end"])
        with pytest.raises(KnownFault):
            cut()
    with pytest.raises(BadParameters, match="did you mean split-offset"):
        met(cut, allow="split-ofset")


def test_it_leaves_nothing_behind():
    before = {each.function: (each.function.__code__, dict(vars(each.function))) for each in functions.watched()}
    signature = inspect.signature(nd.take)
    with suppress(ZeroDivisionError), guard():
        assert inspect.signature(nd.take) == signature
        raise ZeroDivisionError
    assert before == {function: (function.__code__, vars(function)) for function in before}


def test_it_watches_the_threads_that_start_inside_it_and_no_older_one():
    go, endings = threading.Event(), {}

    def cut(name):
        go.wait()
        try:
            np.split(np_array(*TABLE), [CUT])
        except (KnownFault, Reached) as ending:
            endings[name] = type(ending)

    (older := threading.Thread(target=cut, args=["older"])).start()
    with guard():
        (newer := threading.Thread(target=cut, args=["newer"])).start()
        go.set()
        older.join(), newer.join()
    assert endings == {"older": Reached, "newer": KnownFault}


def test_on_another_version_it_says_whose_rules_they_are(monkeypatch):
    monkeypatch.setattr(mx, "__version__", "2.1.0")
    notice = r"those of MXNet 2\.0\.0b1\. This is MXNet 2\.1\.0"
    with pytest.warns(RuntimeWarning, match=notice), pytest.raises(KnownFault, match=notice), guard():
        nd.mean(nd_array(2**30))


@pytest.mark.parametrize("shape", [(2**31 - 2,), (2**31 - 2, 1), (1, 2**31 - 2), (2**30 - 1, 1, 1, 2)])
def test_no_rule_is_about_the_slices_that_are_let_through_unasked(shape):
    x = rules.Input(shape, wants_gradient=True)
    assert x.size == watching.SAFE_TO_SLICE - 1
    calls = [rules.call_of(watching.SLICES[0], [x, key]) for key in (slice(1, 2**40), (slice(0, None), ...), -1)]
    calls.append(rules.call_of(watching.SLICES[1], [x, (0,), (None,)]))
    assert all(calls) and not any(map(rules.met_by, calls))
