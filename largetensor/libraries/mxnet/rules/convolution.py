"""Convolution and sampling of images."""

import math
from typing import NamedTuple

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import NEGATIVE_LENGTH, OTHER_SIZE, in_parts
from largetensor.rules.calls import Call
from largetensor.rules.rule import ERROR, INT, SHAPE, STRAY, Rule, WayRound

RANKS = ("1D", "2D", "3D")
CONVOLUTION = Operator(
    "nd.Convolution(data, weight, bias, kernel, stride, dilate, pad, num_filter, num_group)",
    "npx.convolution",
    blocks=[f"nn.Conv{rank}" for rank in RANKS],
)
DECONVOLUTION = Operator(
    "nd.Deconvolution(data, weight, bias, kernel, stride, dilate, pad, adj, target_shape)",
    "npx.deconvolution",
    blocks=[f"nn.Conv{rank}Transpose" for rank in RANKS],
)
IM2COL = Operator("nd.im2col(data, kernel, stride)")
COL2IM = Operator("nd.col2im(data, output_size, kernel, stride)")
UPSAMPLING = Operator("nd.UpSampling(*data; scale, sample_type)")
SAMPLER = Operator("nd.BilinearSampler(data, grid)")
BILINEAR_RESIZE = Operator(
    "nd.contrib.BilinearResize2D(data, like, height=1, width=1, scale_height, scale_width, mode='size')"
)


class Sliding(NamedTuple):
    """How a kernel moves along one side of an image."""

    side: int
    kernel: int
    stride: int
    pad: int
    dilate: int

    @property
    def span(self) -> int:
        return self.dilate * (self.kernel - 1) + 1


def slidings(c: Call, sides: tuple[int, ...]) -> list[Sliding]:
    ones, zeros = [1] * len(sides), [0] * len(sides)
    pad, dilate = c.arguments.get("pad") or zeros, c.arguments.get("dilate") or ones
    return [Sliding(*axis) for axis in zip(sides, c.kernel, c.stride or ones, pad, dilate, strict=True)]


def resized_sides(c: Call) -> tuple[float, ...]:
    rows, columns = c.data.shape[2:]
    if c.mode == "like":
        return c.like.shape[2:]
    if c.mode.startswith("to_"):  # such as "to_even_up", which changes a side by one at most
        return tuple(
            side + (side % 2 == ("even" in c.mode)) * (1 if "up" in c.mode else -1) for side in (rows, columns)
        )
    if c.scale_height is not None:
        return rows * c.scale_height, columns * (c.scale_width or 0)
    return c.height, c.width


def image(c: Call) -> tuple[int, ...]:
    """The sides of the larger image. For a deconvolution that is its output."""
    if c.op == COL2IM.name:
        return tuple(c.output_size)
    if c.op != DECONVOLUTION.name:
        return c.x.shape[2:]
    if any(c.target_shape or ()):
        return tuple(c.target_shape)
    axes = zip(slidings(c, c.x.shape[2:]), c.adj or [0] * len(c.kernel), strict=True)
    return tuple((each.side - 1) * each.stride + each.span - 2 * each.pad + extra for each, extra in axes)


def convolves_by_onednn(c: Call) -> bool:
    dtypes = {CONVOLUTION.name: ("float32", "bfloat16", "int8", "uint8"), DECONVOLUTION.name: ("float32", "bfloat16")}
    return c.onednn and c.x.dtype in dtypes.get(c.op, ())


def convolved_sides(c: Call) -> list[int]:
    return [(each.side + 2 * each.pad - each.span) // each.stride + 1 for each in slidings(c, image(c))]


def convolved_pixels(c: Call) -> int:
    """Those of one output channel, in all images and groups together."""
    return c.x.shape[0] * (c.num_group or 1) * math.prod(convolved_sides(c))


def convolves_by_a_product(c: Call) -> bool:
    """oneDNN prefers kernels that work on blocks of 8 or 16 channels, but MXNet takes none that would need padding.

    A product needs one plane of an image laid out in columns. If those take over 1 GiB, a plain loop runs instead.
    """
    channels, taps = c.x.shape[1], math.prod(c.kernel)
    is_in_blocks = channels % 8 == 0 and c.num_filter % 8 == 0
    columns = channels // (c.num_group or 1) * taps * math.prod(convolved_sides(c)[-2:])
    return c.onednn and c.x.dtype == "float32" and not is_in_blocks and (taps == 1 or 4 * columns <= 2**30)


IN_STRIPS = "Cut the image into strips of fewer than 2^31 pixels, which overlap by the kernel less the stride."

RULES = [
    Rule("im2col", [IM2COL, COL2IM, CONVOLUTION, DECONVOLUTION],
         "one channel of one image has more than 2^31 pixels, unless oneDNN takes the call (a convolution in float32)",
         lambda c: math.prod(image(c)) > INT and not convolves_by_onednn(c),
         kinds=STRAY, in_gradient=True, source="src/operator/nn/im2col.h:103", why="Sizes and offsets are `int`.",
         instead=WayRound(IN_STRIPS,
                          "rows, width = x.shape[2] // 2, x.shape[3] // 2\n"
                          "out = nd.empty((1, 4, rows * width))\n"
                          "cuts = [rows * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    strip = nd.slice_axis(x, 2, 2 * a, 2 * b)\n"
                          "    out[:, :, a * width : b * width] = nd.im2col(strip, kernel=(2, 2), stride=(2, 2))",
                          "nd.im2col/square")),
    Rule("im2col-rank", [IM2COL, COL2IM], "the kernel has three dimensions",
         lambda c: len(c.kernel) == 3 and image(c)[2] > 1,
         kinds=ERROR, says=(OTHER_SIZE,), at_any_size=True, source="src/operator/nn/im2col-inl.h:89",
         why="The image is taken to have four axes, though a kernel of three dimensions gives it five.", instead=None),
    Rule("convolution-position", [CONVOLUTION],
         "many images, none of them huge, give 2^31 output pixels or more between them, and the channels or the "
         "filters are no multiple of 8, in float32 with oneDNN on",
         lambda c: convolved_pixels(c) >= INT and convolves_by_a_product(c),
         kinds=STRAY, source="3rdparty/onednn/src/cpu/gemm_convolution.cpp:378",
         why="oneDNN then convolves by products of matrices, and counts the output's pixels in an `int`.",
         safe_side="Which of oneDNN's kernels convolves depends on the shapes and on the processor.",
         instead=in_parts("nd.Convolution/2d-batch/vector",
                          "nd.Convolution(x[part], y, num_filter=2, no_bias=True, kernel=(3, 3), pad=(1, 1))",
                          words="Work on parts of the batch.")),
    Rule("deconvolution-descriptor", [DECONVOLUTION], "a side of the output has 2^31 pixels or more, with oneDNN on",
         lambda c: convolves_by_onednn(c) and max(image(c)) >= INT,
         kinds=ERROR, says=("could not create a descriptor for a dilated deconvolution",),
         source="src/operator/nn/dnnl/dnnl_deconvolution.cc",
         why="The call goes to oneDNN whatever its size, and oneDNN cannot describe an image with an axis past 2^31.",
         instead=WayRound(IN_STRIPS,
                          "out = nd.empty((1, 1, 2, 2 * x.shape[3]))\n"
                          "cuts = [x.shape[3] * n // 64 for n in range(65)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    strip = nd.slice_axis(x, 3, a, b)\n"
                          "    out[:, :, :, 2 * a : 2 * b] = nd.Deconvolution(strip, y, stride=(2, 2), kernel=(2, "
                          "2), num_filter=1, no_bias=True)",
                          "nd.Deconvolution/long-last")),
    Rule("upsampling-size", [UPSAMPLING], "the output's height or width is 2^31 or more",
         lambda c: c.sample_type == "nearest" and max(c.x.shape[2:]) * c.scale >= INT,
         kinds=ERROR, says=("does not divide output", NEGATIVE_LENGTH), source="src/operator/nn/upsampling.cc:46",
         why="The output's height and width are `int`.",
         instead=WayRound("Use `nd.repeat` along each side.", "out = nd.repeat(nd.repeat(x, 2, axis=2), 2, axis=3)",
                          "nd.UpSampling/nearest/long-last")),
    Rule("bilinear-sides", [BILINEAR_RESIZE], "the output's height or width is 2^15 or more",
         lambda c: max(resized_sides(c)) >= 2**15,
         kinds=ERROR + SHAPE, says=(NEGATIVE_LENGTH, "shape_is_known"),
         source="src/operator/contrib/bilinear_resize-inl.h:256",
         why="The output's height and width are `int16_t`.", instead=None),
    Rule("sampler-offset", [SAMPLER], "the images have more than 2^31 elements between them",
         lambda c: c.data.size > INT,
         kinds=STRAY, in_gradient=True, source="src/operator/bilinear_sampler.cc:58",
         why="The offset of a pixel in the batch is an `int`.",
         instead=in_parts("nd.BilinearSampler/vector", "nd.BilinearSampler(x[part], y[part])",
                          words="Work on parts of the batch.")),
]  # fmt: skip
