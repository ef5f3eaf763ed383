"""Sums that stop growing. `torch.sum` and `torch.mean` add in a cascade and are right, so most ways round use them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from largetensor.libraries.torch.rules.operators import function, functional
from largetensor.rules.calls import Call, Input
from largetensor.rules.operators import Arguments, Operator
from largetensor.rules.rule import IMPRECISE, VALUE, Rule, WayRound

NATIVE = "aten/src/ATen/native/"
#: The last power of two at which a plain running sum of varied values is still within 1%.
_MOST_TERMS = {"float32": 2**22, "float16": 2**9, "bfloat16": 2**6}
TOO_MANY = "2^22 in float32, 2^9 in float16 or 2^6 in bfloat16"
BY_THE_VALUES = (
    "How far off it is depends on the values. Terms of one sign that vary pass 1% at 2 to 16 times this length, and "
    "terms that cancel may never."
)
BY_THE_PROCESSOR = f"{BY_THE_VALUES} Wider vectors or more threads can put it off further."
BY_THE_INDICES = f"{BY_THE_VALUES} Indices that crowd into a few of the places get there sooner, which no shape shows."

NORM = function("linalg.vector_norm(x, ord=2, dim, keepdim; dtype)", "_foreach_norm")
OLD_NORM = function("norm(input, p='fro', dim; dtype)", methods=["norm"])
LINALG_NORM = function("linalg.norm(A, ord, dim; dtype)", "linalg.matrix_norm(A, ord='fro', dim=(-2,-1); dtype)")
DIST = function("dist(input, other, p=2)", methods=["dist"])
NORMALIZE = functional("normalize(input, p=2, dim=1)")
COSINE = functional("cosine_similarity(x1, x2, dim=1)", modules=["CosineSimilarity"])
PAIRWISE = functional("pairwise_distance(x1, x2, p=2; dim=-1)", modules=["PairwiseDistance"])
CDIST = function("cdist(x1, x2, p=2)")
SOFTMAXES = [
    function(f"{name}(input, dim; dtype)", f"nn.functional.{name}", f"special.{name}", methods=[name])
    for name in ("softmax", "log_softmax")
] + [functional("softmin(input, dim; dtype)", modules=["Softmin"])]
DOTS = [
    function("dot(input, tensor)", methods=["dot"]),
    function("vdot(input, other)", methods=["vdot"]),
    function("inner(input, other)", methods=["inner"]),
    function("linalg.vecdot(x, y; dim=-1)"),
]
MATMUL = function("matmul(input, other)", "linalg.matmul", methods=["matmul", "__matmul__"])
INDEX_ADD = function("index_add(input, dim, index, source)", methods=["index_add", "index_add_"])
INDEX_PUT = function("index_put(input, indices, values, accumulate=False)", methods=["index_put", "index_put_"])
SCATTERS = [
    function("scatter_add(input, dim, index, src; reduce='sum')", methods=["scatter_add", "scatter_add_"]),
    function("scatter_reduce(input, dim, index, src, reduce)", methods=["scatter_reduce", "scatter_reduce_"]),
]
BINCOUNT = function("bincount(input, weights)", methods=["bincount"])
HISTOGRAMS = [function(f"{name}(input, bins=100)", methods=[name]) for name in ("histc", "histogram")]
EMBEDDING = functional("embedding(input, weight; sparse=False)", modules=["Embedding"])
LOOK_UPS = [
    function("index_select(input, dim, index)", methods=["index_select"]),
    function("gather(input, dim, index)", methods=["gather"]),
    function("Tensor.__getitem__(input, index; dim=0)"),
]
BAG = functional("embedding_bag(input, weight, offsets; mode='mean')", modules=["EmbeddingBag"])
AVERAGE_POOLS = [
    functional(f"avg_pool{n}d(input, kernel_size, stride, padding=0)", modules=[f"AvgPool{n}d"]) for n in (1, 2, 3)
]
BATCH_NORM = functional(
    "batch_norm(input, running_mean, running_var, weight, bias, training=False)",
    modules=[f"BatchNorm{n}d" for n in (1, 2, 3)],
)
GROUP_NORM = functional("group_norm(input, num_groups, weight, bias)", modules=["GroupNorm"])


@NORM.spelt("torch._foreach_norm")
def _of_the_largest(tensors: Sequence[Input], ord: float = 2, dtype: str | None = None) -> Arguments:
    return {"x": max(tensors, key=lambda each: each.size), "ord": ord, "dtype": dtype}


def is_too_long(terms: float, dtype: str, lanes: float = 1) -> bool:
    """For a sum that is kept in `dtype`, and shared out among `lanes` accumulators."""
    return terms > lanes * _MOST_TERMS.get(dtype, math.inf)


def accumulator(c: Call, x: Input | None = None) -> str:
    """Of a kernel that adds the narrow floats up in float32, and float32 in float32 too."""
    dtype = c.arguments.get("dtype") or (x or c.x).dtype
    return "float32" if dtype in ("float16", "bfloat16") else dtype


def axes(c: Call) -> list[int]:
    dim = c.arguments.get("dim")
    listed = range(c.x.ndim) if dim in (None, ()) else dim if isinstance(dim, list | tuple) else [dim]
    return sorted(axis % c.x.ndim for axis in listed)


def terms(c: Call) -> int:
    return math.prod(c.x.shape[axis] for axis in axes(c))


def is_in_one_run(c: Call) -> bool:
    """Its terms lie side by side in memory, so a vector can take several at once."""
    return c.x.storage == "default" and terms(c) * c.x.before(axes(c)[0]) == c.x.size


def norm_is_too_long(c: Call) -> bool:
    order = next((c.arguments[name] for name in ("ord", "p") if c.arguments.get(name) is not None), 2)
    is_of_matrices = c.op == LINALG_NORM.name and len(axes(c)) == 2 and c.ord is not None
    if order in (0, math.inf, -math.inf, "nuc") or (is_of_matrices and order != "fro"):
        return False
    has_vectors = order in (2, "fro") and is_in_one_run(c) and c.op != DIST.name
    return is_too_long(terms(c), accumulator(c), 8 if has_vectors else 1)


def is_a_dot(c: Call) -> bool:
    return c.op == MATMUL.name and c.input.ndim == c.other.ndim == 1


def dot_is_too_long(c: Call) -> bool:
    if c.op == MATMUL.name and not is_a_dot(c):
        return False
    is_contiguous = all(each.storage == "default" for each in c.inputs)
    return is_too_long(c.x.shape[c.arguments.get("dim", -1)], accumulator(c), 32 if is_contiguous else 1)


def accumulator_by_index(c: Call) -> str:
    """Whole rows go through `scatter_add`, which adds in float32."""
    is_of_rows = c.input.ndim > 1 and c.dim == 0 and c.index.dtype == "int64" and "index_" in c.op
    return accumulator(c) if is_of_rows or c.op == "torch.gather" else c.input.dtype


def scattered_too_often(c: Call) -> bool:
    if c.op == INDEX_PUT.name:
        places = math.prod(length for length, index in zip(c.input.shape, c.indices, strict=False) if index)
        return c.accumulate and is_too_long(max(index.size for index in c.indices if index) / places, c.input.dtype)
    if c.op == INDEX_ADD.name:
        return is_too_long(c.index.size / c.input.shape[c.dim], accumulator_by_index(c))
    return c.reduce in ("sum", "mean") and is_too_long(c.index.shape[c.dim] / c.input.shape[c.dim], accumulator(c))


def picked_too_often(c: Call) -> bool:
    if not (isinstance(c.index, Input) and c.index.dtype != "bool" and c.input.wants_gradient):
        return False
    count = c.index.shape[c.dim] if c.op == "torch.gather" else c.index.size
    return is_too_long(count / c.input.shape[c.dim], accumulator_by_index(c))


def window(c: Call) -> int:
    rank = int(c.op[-2])
    sides = tuple(c.kernel_size) if isinstance(c.kernel_size, list | tuple) else (c.kernel_size,)
    return math.prod(sides) if len(sides) == rank else sides[0] ** rank


def rows_in_a_bag(c: Call) -> float:
    return c.input.shape[1] if c.input.ndim == 2 else c.input.size / c.offsets.size


def has_long_channels(c: Call) -> bool:
    are_last = c.x.storage == "channels_last" or c.x.after(1) == 1
    return c.training and are_last and is_too_long(c.x.size / c.x.shape[1], accumulator(c))


def long_sum(name: str, operators: Sequence[Operator], when: str, test: Callable[[Call], Any], **fields: Any) -> Rule:
    fields.setdefault("safe_side", BY_THE_VALUES)
    fields.setdefault("kinds", IMPRECISE)
    return Rule(name, operators, when, test, **fields)


def in_float64(example: str, call: str) -> WayRound:
    return WayRound("Cast to float64 first.", f"out = {call}.to(torch.float32)", example)


RULES = [
    long_sum("vector-norm-sum", [NORM, OLD_NORM, LINALG_NORM, DIST, NORMALIZE, COSINE, PAIRWISE],
             "a norm is taken of more than 2^22 values that are not float64 (2^25 for a 2-norm of values that lie side "
             "by side)", norm_is_too_long, kinds=IMPRECISE + VALUE,
             in_gradient=True, source=NATIVE + "cpu/ReduceOpsKernel.cpp, norm_kernel_tensor_iterator_impl",
             why="The powers are added up in float32, one after another, with no cascade. Clipping a gradient by its "
                 "norm goes through this too.", safe_side=BY_THE_PROCESSOR,
             instead=WayRound("Add the squares up with `torch.sum`, in float32.", "out = (x * x).sum(dim).sqrt()",
                              "torch.linalg.vector_norm/ordinary/vector"),
             tried_on="torch.linalg.vector_norm/ordinary/vector"),
    long_sum("softmax-total", SOFTMAXES,
             "the axis has more than 2^21 elements (2^24 if it is the last), not in float64",
             lambda c: is_too_long(terms(c), accumulator(c), 4 if is_in_one_run(c) else 1 / 2),
             in_gradient=True, source=NATIVE + "cpu/SoftMaxKernel.cpp",
             why="The exponentials are added up in float32, one after another.",
             safe_side=f"{BY_THE_PROCESSOR} It is right if a few elements hold all the weight.",
             instead=WayRound("Subtract `torch.logsumexp`, which adds in a cascade.",
                              "out = (x - x.logsumexp(0, keepdim=True)).exp()", "torch.softmax/ordinary/vector"),
             tried_on="torch.softmax/ordinary/vector"),
    long_sum("dot-total", [*DOTS, MATMUL],
             "two vectors have more than 2^27 elements (2^22 if one is not contiguous), not in float64",
             dot_is_too_long, source=NATIVE + "BlasKernel.cpp, dot_impl", safe_side=BY_THE_PROCESSOR,
             why="BLAS adds in float32. From 2^31 elements on it is not called at all, and one float32 takes every "
                 "term, so that sum stops at 2^24.",
             instead=WayRound("Multiply, and add up with `torch.sum`.", "out = (x * y).sum()",
                              "torch.dot/ordinary/vector"), tried_on="torch.dot/ordinary/vector"),
    long_sum("scatter-total", [INDEX_ADD, INDEX_PUT, *SCATTERS],
             "the places get more terms each than 2^22, or more than 2^9 in float16 or 2^6 in bfloat16 (in "
             "`index_put`, "
             "and in an `index_add` that is not of whole rows)", scattered_too_often, safe_side=BY_THE_INDICES,
             source=NATIVE + "TensorAdvancedIndexing.cpp",
             why="Each term is added to its place, in the tensor's dtype.",
             instead=in_float64("torch.index_add/ordinary/vector", "x.double().index_add(0, y, z.double())"),
             tried_on="torch.index_add/ordinary/vector"),
    long_sum("bin-total", [BINCOUNT], "there are more than 2^22 float32 weights",
             lambda c: c.weights.dtype == "float32" and is_too_long(c.weights.size, "float32"),
             source=NATIVE + "SummaryOps.cpp, _bincount_cpu_template",
             why="Each weight is added to its bin in float32.",
             safe_side="It depends on the values, and is right if no one bin gets that many of the weights.",
             instead=in_float64("torch.bincount/ordinary-weights/vector", "torch.bincount(x, y.double())")),
    long_sum("histogram-count", HISTOGRAMS, "there are more than 2^24 float32 values",
             lambda c: c.x.dtype == "float32" and c.x.size > 2**24,
             source=NATIVE + "cpu/HistogramKernel.cpp, histogramdd_cpu_contiguous",
             why="Each thread counts in the input's dtype, and a float32 stops at 2^24.",
             safe_side="It is right while no thread puts more than 2^24 values into one bin.",
             instead=in_float64("torch.histc/ordinary/vector", "torch.histc(x.double(), bins=bins, min=min, max=max)"),
             tried_on="torch.histc/ordinary/vector"),
    long_sum("embedding-gradient", [EMBEDDING], f"the table's rows are looked up more times each than {TOO_MANY}",
             lambda c: c.weight.wants_gradient and is_too_long(c.input.size / c.weight.shape[0], c.weight.dtype),
             backward=True, source=NATIVE + "Embedding.cpp, embedding_dense_backward_cpu", safe_side=BY_THE_INDICES,
             why="Each look-up's gradient is added to its row in the table's dtype.",
             instead=in_float64("torch.nn.functional.embedding/ordinary-shared/long-first/backward",
                                "torch.nn.functional.embedding(x, y.double())"),
             tried_on="torch.nn.functional.embedding/ordinary-shared/long-first/backward"),
    long_sum("look-up-gradient", LOOK_UPS,
             "a tensor of positions picks the elements more times each than 2^22, or more than 2^9 in float16 or 2^6 "
             "in bfloat16 (but for `gather`, and an `index_select` of whole rows)", picked_too_often, backward=True,
             safe_side=BY_THE_INDICES,
             source=NATIVE + "TensorAdvancedIndexing.cpp", why="The gradient is an `index_add`, or one of its like.",
             instead=in_float64("torch.index_select/ordinary/vector/backward", "x.double().index_select(0, y)"),
             tried_on="torch.index_select/ordinary/vector/backward"),
    long_sum("bag-total", [BAG], "the bags have more than 2^19 rows each, not in float64",
             lambda c: c.mode != "max" and is_too_long(rows_in_a_bag(c), accumulator(c, c.weight), 1 / 8),
             source=NATIVE + "EmbeddingBag.cpp, index_select_add",
             why="The rows are added up in float32. The same few rows, again and again, are all rounded the same way.",
             instead=in_float64("torch.nn.functional.embedding_bag/ordinary-mean/vector",
                                "torch.nn.functional.embedding_bag(x, y.double(), mode=mode)")),
    long_sum("pool-total", AVERAGE_POOLS, "a window has more than 2^22 elements, not in float64",
             lambda c: is_too_long(window(c), accumulator(c)),
             source=NATIVE + "cpu/AvgPoolKernel.cpp, cpu_avg_pool", why="A window is added up in one float32.",
             instead=WayRound("For the whole of an image use `torch.mean`, or adaptive pooling to a size of 1.",
                              "out = x.mean(2, keepdim=True)", "torch.nn.functional.avg_pool1d/ordinary/vector"),
             tried_on="torch.nn.functional.avg_pool1d/ordinary/vector"),
    long_sum("batch-statistics", [BATCH_NORM],
             "in training, the channels are last or the only other axis, and each has more than 2^22 values, not in "
             "float64",
             has_long_channels,
             in_gradient=True, source=NATIVE + "cpu/batch_norm_kernel.cpp, "
                                               "batch_norm_cpu_collect_stats_channels_last_impl",
             why="Each thread adds its rows up in float32.", safe_side=BY_THE_PROCESSOR,
             instead=in_float64("torch.nn.functional.batch_norm/ordinary-training/long-first",
                                "torch.nn.functional.batch_norm(x.double(), None, None, weight.double(), "
                                "bias.double(), "
                                "True, eps=eps)"),
             tried_on="torch.nn.functional.batch_norm/ordinary-training/long-first"),
    long_sum("group-statistics", [GROUP_NORM], "the channels are last, and a group has more than 2^22 values",
             lambda c: c.x.storage == "channels_last" and is_too_long(c.x.after(0) / c.num_groups, accumulator(c)),
             in_gradient=True, source=NATIVE + "cpu/group_norm_kernel.cpp, GroupNormKernelImplChannelsLastInternal",
             why="The values and their squares are added up in float32.", safe_side=BY_THE_PROCESSOR,
             instead=WayRound("Make the input contiguous first.",
                              "out = torch.nn.functional.group_norm(x.permute(0, 3, 1, 2).contiguous(), 1)",
                              "torch.nn.functional.group_norm/ordinary-image-channels-last/square")),
    long_sum("distance-total", [CDIST], "the points have more than 2^22 float32 coordinates",
             lambda c: c.p not in (0, math.inf) and is_too_long(c.x.shape[-1], accumulator(c)),
             source=NATIVE + "cpu/DistanceOpsKernel.cpp, run_parallel_cdist",
             why="The powers are added up in one float32.",
             instead=in_float64("torch.cdist/ordinary/row", "torch.cdist(x.double(), y.double())")),
]  # fmt: skip
