"""Products and linear algebra."""

import math

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import NEGATIVE_LENGTH, OTHER_SIZE, in_parts
from largetensor.rules.calls import Call
from largetensor.rules.rule import CRASH, ERROR, INT, STRAY, VALUE, Rule, WayRound

DOT = Operator("nd.dot(lhs, rhs, transpose_a=False, transpose_b=False)", "nd.sparse.dot")
GEMM2 = Operator("nd.linalg.gemm2(A, B, transpose_a=False, transpose_b=False)", "nd.linalg_gemm2")
GEMM = Operator("nd.linalg.gemm(A, B, C, transpose_a=False, transpose_b=False)", "nd.linalg_gemm")
EINSUM = Operator("np.einsum(*operands; subscripts)")
KHATRI_RAO = Operator("nd.khatri_rao(*matrices)")
PINV = Operator("np.linalg.pinv(a, rtol)")
SPECTRA = [Operator(f"np.linalg.{name}(a)") for name in ("eig", "eigh", "eigvals", "eigvalsh")]
QR, SOLVE = Operator("np.linalg.qr(a)"), Operator("np.linalg.solve(a, b)")
SVD, SYEVD = Operator("np.linalg.svd(a)"), Operator("nd.linalg.syevd(A)")
LSTSQ = Operator("np.linalg.lstsq(a, b)")
EXTRACT_DIAG, MAKE_DIAG, EXTRACT_TRIANGLE, MAKE_TRIANGLE, SUM_LOG_DIAG = (
    Operator(f"nd.linalg.{name}(A, offset=0)", f"nd.linalg_{name}")
    for name in ("extractdiag", "makediag", "extracttrian", "maketrian", "sumlogdiag")
)


def product_shape(c: Call) -> tuple[int, ...]:
    return (*c.A.shape[:-2], c.A.shape[-1 if c.transpose_a else -2], c.B.shape[-2 if c.transpose_b else -1])


def khatri_rao_shape(c: Call) -> tuple[int, int]:
    return math.prod(each.shape[0] for each in c.inputs), c.x.shape[1]


def in_matrices(c: Call) -> int:
    """The elements of the square matrices, whether they come in or go out."""
    if c.op not in (MAKE_DIAG.name, MAKE_TRIANGLE.name):
        return c.x.size
    given = c.x.shape[-1]
    side = given if c.op == MAKE_DIAG.name else (math.isqrt(8 * given + 1) - 1) // 2
    return c.x.before(-1) * (side + abs(c.offset)) ** 2


def longest_side(c: Call) -> int:
    """`dot` sees each input as a matrix: the axis that is summed over, and all the others together."""
    inner = c.lhs.shape[0 if c.transpose_a else -1]
    return max(inner, c.lhs.size // inner, c.rhs.size // inner)


def einsum_labels(c: Call) -> tuple[dict[str, int], list[str], str]:
    """Each label's length, and the labels of the operands and of the result. Axes under an ellipsis are left out."""
    given, arrow, kept = (c.subscripts or c.operands[0]).replace(" ", "").partition("->")
    lengths: dict[str, int] = {}
    for labels, operand in zip(given.split(","), c.inputs, strict=False):
        before, _, after = labels.partition("...")
        lengths |= dict(zip(before, operand.shape, strict=False))
        lengths |= dict(zip(after[::-1], operand.shape[::-1], strict=False))
    single = "".join(sorted(label for label in lengths if given.count(label) == 1))
    return lengths, given.split(","), kept if arrow else single


def einsum_stride(c: Call) -> int:
    """The longest step along an axis of an operand. The backward pass steps through the result too."""
    lengths, _, kept = einsum_labels(c)
    result = [lengths[label] for label in kept if label in lengths]
    shapes = [*(each.shape for each in c.inputs), result if c.wants_gradient else ()]
    return max((math.prod(shape[at + 1 :]) for shape in shapes for at, n in enumerate(shape) if n > 1), default=0)


def is_dense(c: Call) -> bool:
    return all(each.storage == "default" for each in c.inputs)


IN_BATCHES = "Work on parts of the batch."
TOO_MANY = "the matrices have more than 2^31 elements between them"

RULES = [
    Rule("dot-length", [DOT], "both inputs are vectors of 2^31 elements or more",
         lambda c: c.lhs.ndim == c.rhs.ndim == 1 and c.lhs.size >= INT,
         kinds=VALUE, source="3rdparty/mshadow/mshadow/dot_engine-inl.h:393",
         why="The length that is handed to BLAS is an `int`.",
         instead=WayRound("Add up the products of parts.",
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "out = nd.add_n(*[nd.dot(x[a:b], y[a:b]) for a, b in zip(cuts, cuts[1:])])",
                          "nd.dot/vector")),
    Rule("dot-dimensions", [DOT], "a matrix has 2^31 rows or columns, or more",
         lambda c: is_dense(c) and c.lhs.ndim + c.rhs.ndim > 2 and longest_side(c) >= INT,
         kinds=ERROR, says=(OTHER_SIZE,), backward=True, source="src/operator/tensor/dot-inl.h:183",
         why="In the backward pass, the lengths of both matrices are `int`.",
         instead=WayRound("Use `np.dot`.",
                          "out = np.dot(x.as_np_ndarray(), y.as_np_ndarray()).as_nd_ndarray()", "nd.dot/row/backward")),
    Rule("product-shape", [GEMM2, GEMM], "an axis of the product has 2^31 elements or more",
         lambda c: max(product_shape(c)) >= INT,
         kinds=ERROR, says=(NEGATIVE_LENGTH,), source="src/operator/tensor/la_op.h:166",
         why="The output's shape is a vector of `int`.",
         instead=in_parts("nd.linalg.gemm2/long-first-across", "nd.linalg.gemm2(x[part], y)")),
    Rule("khatri-rao-rows", [KHATRI_RAO], "the output has 2^31 rows or columns, or more",
         lambda c: max(khatri_rao_shape(c)) >= INT,
         kinds=ERROR, says=(NEGATIVE_LENGTH,), source="src/operator/contrib/krprod.cc:51",
         why="The output's rows are counted in `int`.",
         instead=WayRound("Multiply with broadcasting, and reshape.",
                          "out = nd.broadcast_mul(x.reshape((-1, 1, 2)), y.reshape((1, -1, 2))).reshape((-1, 2))",
                          "nd.khatri_rao/long-first")),
    Rule("khatri-rao-offset", [KHATRI_RAO], "the output has more than 2^31 elements, in fewer rows and columns",
         lambda c: max(khatri_rao_shape(c)) < INT < math.prod(khatri_rao_shape(c)),
         kinds=STRAY, source="src/operator/c_lapack_api.h:319",
         why="The output is transposed and back again, with offsets in `int`.",
         safe_side="The wheel copies float32 four at a time, and only the offsets of what is left over wrap.",
         tried_on="nd.khatri_rao/tall",
         instead=WayRound("Multiply with broadcasting, and reshape.",
                          "out = nd.broadcast_mul(x.expand_dims(1), y.expand_dims(0)).reshape((-3, 0))",
                          "nd.khatri_rao/tall")),
    Rule("diagonal-offset", [EXTRACT_DIAG, MAKE_DIAG], TOO_MANY,
         lambda c: in_matrices(c) > INT,
         kinds=STRAY, source="src/operator/tensor/la_op-inl.h:311",
         why="The offset of a matrix in the batch is computed in `int`.",
         instead=in_parts("nd.linalg.extractdiag/vector", "nd.linalg.extractdiag(x[part])", "nd.empty(x.shape[:2])",
                          IN_BATCHES)),
    Rule("triangle-index", [EXTRACT_TRIANGLE, MAKE_TRIANGLE], TOO_MANY,
         lambda c: in_matrices(c) > INT,
         kinds=STRAY, source="src/operator/tensor/la_op-inl.h:347", why="The kernel takes its position as an `int`.",
         instead=in_parts("nd.linalg.extracttrian/vector", "nd.linalg.extracttrian(x[part])", "nd.empty((len(x), 36))",
                          IN_BATCHES)),
    Rule("triangle-side", [MAKE_TRIANGLE], "one triangle has 2^28 elements or more",
         lambda c: c.x.shape[-1] >= INT // 8,
         kinds=ERROR, says=("maketrian has an invalid dimension",), source="src/operator/tensor/la_op.h:304",
         why="The side of the matrix is worked out from 8n + 1, in `int`.",
         instead=WayRound("Make a matrix of zeros, and fill it row by row.")),
    Rule("log-diagonal-offset", [SUM_LOG_DIAG],
         "the last matrix starts 2^31 elements or more into the batch, or for the gradient, ends past that",
         lambda c: c.x.size > INT if c.wants_gradient else c.x.size - c.x.shape[-1] ** 2 >= INT,
         kinds=STRAY, source="src/operator/tensor/la_op-inl.h:273",
         why="The offset of a matrix in the batch is an `int`.",
         instead=in_parts("nd.linalg.sumlogdiag/vector", "nd.linalg.sumlogdiag(x[part])", "nd.empty(len(x))",
                          IN_BATCHES)),
    Rule("lapack-copy-index", [*SPECTRA, QR, SOLVE],
         "the matrices of one input have more than 2^31 elements between them",
         lambda c: max(each.size for each in c.inputs) > INT,
         kinds=CRASH + VALUE, source="src/operator/numpy/linalg/np_solve-inl.h:69",
         why="The kernel that transposes them for LAPACK takes its position as an `int`. So do those in "
             "`np_eigvals-inl.h:51` and `np_qr-inl.h:80`.",
         instead=in_parts("np.linalg.eigvals/vector", "np.linalg.eigvals(x[part])", "np.empty(x.shape[:2])",
                          IN_BATCHES),
         tried_on="np.linalg.eigvals/vector"),
    Rule("svd-sign-offset", [SVD], TOO_MANY,
         lambda c: c.x.size > INT,
         kinds=STRAY, source="src/operator/numpy/linalg/np_gesvd-inl.h:38",
         why="The kernel that settles the signs of the singular vectors computes its offsets in `int`.",
         instead=WayRound(IN_BATCHES)),
    Rule("syevd-sign-offset", [SYEVD], TOO_MANY,
         lambda c: c.x.size > INT,
         kinds=STRAY, source="src/operator/tensor/la_op-inl.h:490",
         why="The kernel that settles the signs of the eigenvectors computes its offsets in `int`.",
         instead=WayRound(IN_BATCHES), tried_on="nd.linalg.syevd/vector"),
    Rule("spectrum-gradient", [*SPECTRA, LSTSQ, PINV], "its gradient is wanted",
         lambda c: True,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/numpy/linalg/np_eig.cc:126",
         effect="silently gives zeros",
         why="Each is registered with a gradient of zero, here or in the files beside this one.",
         instead=WayRound("Use `nd.linalg.syevd` for a symmetric matrix, and `np.linalg.solve` or `np.linalg.inv` for "
                          "a regular one.")),
    Rule("pinv-default", [PINV], "no cutoff is given",
         lambda c: c.rtol is None,
         kinds=CRASH, at_any_size=True, source="python/mxnet/numpy/linalg.py:581",
         why="The default cutoff, `None`, is passed on as if it were an array, and read through a null pointer.",
         instead=WayRound("Give the cutoff.", "out = np.linalg.pinv(x, 1e-15)", "np.linalg.pinv/vector")),
    Rule("einsum-stride", [EINSUM],
         "one step along an axis passes 2^31 elements or more, in an operand or, for the gradient, in the result",
         lambda c: einsum_stride(c) >= INT,
         kinds=STRAY, source="src/operator/numpy/np_einsum_op-inl.h:64", why="The strides are computed in `int`.",
         instead=WayRound("Take one row at a time.", "out = np.stack([np.einsum('j->', row) for row in x])",
                          "np.einsum/ordinary-sum/long-last")),
]  # fmt: skip
