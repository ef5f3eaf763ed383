"""oneDNN has a general kernel for the convolutions that its fast ones refuse, and that counts positions in an `int`."""

from math import prod

from largetensor.libraries.torch.rules.operators import functional
from largetensor.libraries.torch.rules.shapes import for_each_side
from largetensor.rules.calls import Call
from largetensor.rules.rule import CRASH, INT, VALUE, Rule, WayRound

CONVOLUTIONS = [
    functional(f"conv{n}d(input, weight, bias, stride=1, padding=0, dilation=1, groups=1)", f"conv{n}d",
               modules=[f"Conv{n}d"])
    for n in (1, 2, 3)
]  # fmt: skip
TRANSPOSED = [
    functional(f"conv_transpose{n}d(input, weight, bias, stride=1, padding=0, output_padding=0, groups=1, dilation=1)",
               f"conv_transpose{n}d", modules=[f"ConvTranspose{n}d"])
    for n in (1, 2, 3)
]  # fmt: skip
GENERAL = (
    "the input is float32 without its channels last, oneDNN is on, and there are groups whose channels are no "
    "multiple of 8 (depthwise ones aside), a padding of more than 3, or 2^28 samples or more"
)
SOURCE = "oneDNN 3.12, src/cpu/gemm_convolution.cpp, execute_forward_ncsp"
UNSURE = "Which kernel oneDNN takes depends on the processor. The general one then writes in front of the output."


def rank(c: Call) -> int:
    return c.weight.ndim - 2


def samples(c: Call) -> int:
    return c.x.shape[0] if c.x.ndim == c.weight.ndim else 1


def reaches(c: Call) -> list[int]:
    """How far a window's last element lies from its first, along each side."""
    return [
        step * (side - 1) for step, side in zip(for_each_side(c.dilation, rank(c)), c.weight.shape[2:], strict=True)
    ]


def paddings(c: Call) -> list[int]:
    """Of both ends together."""
    if isinstance(c.padding, str):
        return reaches(c) if c.padding == "same" else [0] * rank(c)
    return [2 * each for each in for_each_side(c.padding, rank(c))]


def positions_in_the_output(c: Call) -> int:
    sides = zip(c.x.shape[-rank(c) :], paddings(c), reaches(c), for_each_side(c.stride, rank(c)), strict=True)
    return prod((side + padding - reach - 1) // stride + 1 for side, padding, reach, stride in sides)


def takes_the_general_kernel(c: Call) -> bool:
    channels = (c.weight.shape[0] // c.groups, c.weight.shape[1])
    has_odd_groups = c.groups > 1 and channels != (1, 1) and any(count % 8 for count in channels)
    is_refused = has_odd_groups or max(paddings(c)) > 2 * 3 or samples(c) >= 2**28
    return c.onednn and c.x.dtype == "float32" and c.x.storage != "channels_last" and is_refused


def counts_too_far(c: Call, positions: int) -> bool:
    return samples(c) * c.groups * positions >= INT and takes_the_general_kernel(c)


RULES = [
    Rule("convolution-positions", CONVOLUTIONS,
         f"the groups of all samples have 2^31 output positions or more together, {GENERAL}",
         lambda c: counts_too_far(c, positions_in_the_output(c)),
         kinds=CRASH + VALUE, undefined=True, in_gradient=True, source=SOURCE,
         why="Its loop over all positions of all samples counts in an `int`.", safe_side=UNSURE,
         instead=WayRound("Convolve the batch in parts.",
                          "out = torch.cat([torch.nn.functional.conv2d(part, y, padding=1, groups=2)"
                          " for part in x.chunk(4)])",
                          "torch.nn.functional.conv2d/groups/vector"),
         tried_on="torch.nn.functional.conv2d/groups/vector"),
    Rule("transposed-positions", TRANSPOSED,
         "the input's gradient is wanted, the groups of all samples have 2^31 input positions or more together, "
         + GENERAL,
         lambda c: c.x.wants_gradient and counts_too_far(c, prod(c.x.shape[-rank(c) :])),
         kinds=CRASH + VALUE, undefined=True, backward=True, source=SOURCE,
         why="That gradient is a convolution, whose loop over all positions of all samples counts in an `int`.",
         safe_side=UNSURE,
         instead=WayRound("Convolve the batch in parts.",
                          "out = torch.cat([torch.nn.functional.conv_transpose2d(part, y, padding=5, groups=2)"
                          " for part in x.chunk(4)])",
                          "torch.nn.functional.conv_transpose2d/groups/vector/backward"),
         tried_on="torch.nn.functional.conv_transpose2d/groups/vector/backward"),
]  # fmt: skip
