"""Operators on images."""

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import in_parts
from largetensor.rules.calls import Call
from largetensor.rules.rule import CRASH, ERROR, INT, STRAY, VALUE, Rule, WayRound


def _image(name: str, more: str = "") -> Operator:
    return Operator(f"nd.image.{name}(data, {more})", f"npx.image.{name}")


TO_TENSOR, NORMALIZE, CONTRAST = map(_image, ["to_tensor", "normalize", "random_contrast"])
FLIPS = [
    _image(f"{chance}flip_{sides}", "p=0.5" if chance else "")
    for chance in ("", "random_")
    for sides in ("left_right", "top_bottom")
]
BRIGHTNESS = [_image("random_brightness"), _image("random_color_jitter")]
RESIZE = _image("resize", "size, keep_ratio, interp=1")
RESIZES = [
    RESIZE,
    _image("random_crop", "xrange, yrange, width, height"),
    _image("random_resized_crop"),
]
CROP = _image("crop", "x, y, width, height")
CV_RESIZE = Operator("nd._internal._cvimresize(src, w, h, interp=1)", "mxnet.image.imresize", "npi.cvimresize")
BORDER = Operator("mxnet.image.copyMakeBorder(src)", "nd._internal._cvcopyMakeBorder")


def is_large(c: Call) -> bool:
    return c.x.size > INT


def resized_elements(c: Call) -> int:
    """Of the larger of the batches that are resized from and to. `random_crop` resizes what it has cropped."""
    if c.op == "nd.image.random_crop":
        return c.x.shape[0] * c.height * c.width * c.x.shape[3]
    sides = c.arguments.get("size") or (c.arguments.get("width", 0), c.arguments.get("height", 0))
    pixels = sides[0] * sides[-1] if isinstance(sides, list | tuple) else sides**2
    return max(c.x.size, c.x.shape[0] * pixels * c.x.shape[3])


LARGE = "the input has more than 2^31 elements"
IN_BATCHES = "Work on parts of the batch."

RULES = [
    Rule("to-tensor-offset", [TO_TENSOR], LARGE, is_large,
         kinds=STRAY, source="src/operator/image/image_random-inl.h:135", why="Offsets are computed in `int`.",
         instead=WayRound("Move the channels to the front with `nd.transpose`, and divide by 255.",
                          "out = nd.transpose(x, (2, 0, 1))\nout /= 255", "nd.image.to_tensor/square")),
    Rule("normalize-length", [NORMALIZE], "the input has 2^31 elements or more",
         lambda c: c.x.size >= INT,
         kinds=STRAY, in_gradient=True, source="src/operator/image/image_random-inl.h:400",
         why="The number of pixels is an `int`, in the backward pass too.",
         instead=WayRound("Write it out.", "out = x - 0.25\nout /= 2", "nd.image.normalize/square")),
    Rule("flip-offset", FLIPS,
         "the image has more than 2^31 elements, or one row has if it is flipped from left to right in a dtype of "
         "more than one byte",
         lambda c: (c.x.after(0) if "left_right" in c.op and c.x.itemsize > 1 else c.x.size) > INT,
         kinds=STRAY, source="src/operator/image/image_random-inl.h:566",
         why="Offsets are `int`. From row to row, the wheel's compiler has widened them for all but int8 and uint8.",
         instead=WayRound("Use `nd.flip`.", "out = nd.flip(x, axis=0)", "nd.image.flip_top_bottom/square")),
    Rule("brightness-length", BRIGHTNESS, "the input has 2^31 elements or more",
         lambda c: c.x.size >= INT,
         kinds=VALUE, source="src/operator/image/image_random-inl.h:664",
         why="The number of elements is an `int`, so past 2^31 none is written.",
         instead=WayRound("Draw the factor yourself, and multiply.", "out = x * 1.5",
                          "nd.image.random_brightness/square")),
    Rule("contrast-length", [CONTRAST], "the input has 2^31 elements or more",
         lambda c: c.x.size >= INT,
         kinds=STRAY, source="src/operator/image/image_random-inl.h:710",
         why="Offsets and the number of elements are computed in `int`.",
         instead=WayRound("Draw the factor yourself, and blend the image with its mean grey.",
                          "colour = nd.mean(nd.mean(x, axis=1), axis=0).asnumpy()\n"
                          "grey = float(colour @ [0.299, 0.587, 0.114])\n"
                          "out = x * 1.5\n"
                          "out += (1 - 1.5) * grey",
                          "nd.image.random_contrast/square")),
    Rule("resize-offset", RESIZES, "a batch of images has more than 2^31 elements, before or after it is resized",
         lambda c: c.x.ndim == 4 and resized_elements(c) > INT,
         kinds=STRAY, source="src/operator/image/resize-inl.h:133",
         why="The offset of an image in the batch is passed as an `int`.",
         instead=in_parts("nd.image.resize/vector", "nd.image.resize(x[part], size=(3, 2), interp=0)",
                          "nd.empty((len(x), 2, 3, 3))", IN_BATCHES)),
    Rule("opencv-row-offset", [CV_RESIZE], "one row of the image has more than 2^31 bytes",
         lambda c: c.x.after(0) * c.x.itemsize > INT,
         kinds=STRAY, source="src/operator/image/resize-inl.h:145",
         why="The image goes to OpenCV whatever its size. The nearest pixel is wrong from where its offset in the row "
             "passes 2^31 bytes.",
         instead=WayRound("Resize strips of fewer columns, and join them.",
                          "out = nd.empty((2, 2 * x.shape[1], 3))\n"
                          "cuts = [x.shape[1] * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    out[:, 2 * a : 2 * b] = nd._internal._cvimresize(x[:, a:b], w=2 * (b - a), h=2, "
                          "interp=0)",
                          "nd._internal._cvimresize/long-last")),
    Rule("border-size", [BORDER], "one row of the image has 2^31 bytes or more",
         lambda c: c.x.after(0) * c.x.itemsize >= INT,
         kinds=STRAY + ERROR, says=("bad_alloc",), source="src/io/image_io.cc:332",
         why="The image goes to OpenCV, which counts a row's bytes in an `int`.",
         instead=WayRound("Use `np.pad`.",
                          "out = np.pad(x.as_np_ndarray(), ((1, 0), (0, 0), (0, 0)))",
                          "mxnet.image.copyMakeBorder/long-last")),
    Rule("opencv-dtype", [*RESIZES, CV_RESIZE, BORDER], "the image is int8, int64, bool or bfloat16",
         lambda c: c.x.dtype not in ("float32", "float64", "float16", "uint8", "int32"),
         kinds=STRAY + ERROR, at_any_size=True, undefined=True, source="src/operator/image/resize-inl.h:140",
         why="The table of OpenCV's types has five entries, and any later dtype reads past its end. "
             "`image_io.cc:329` has the same table.",
         safe_side="What it does depends on what lies behind that table.",
         instead=WayRound("Cast to uint8 or float32 first.",
                          "out = mxnet.image.copyMakeBorder(x.astype('float32'), 1, 0, 0, 0).astype(x.dtype)",
                          "mxnet.image.copyMakeBorder/square/int64")),
    Rule("opencv-abort", RESIZES, "a batch of images is float16",
         lambda c: c.x.ndim == 4 and c.x.dtype == "float16",
         kinds=CRASH, at_any_size=True, source="src/operator/image/resize-inl.h:136",
         why="The dtype is refused by an exception inside a parallel loop, which ends the process.",
         instead=WayRound("Cast to float32 first.",
                          "out = nd.image.resize(x.astype('float32'), size=(3, 2), interp=0).astype(x.dtype)",
                          "nd.image.resize/vector/float16")),
    Rule("crop-corner", [CROP], "`x`, `y`, `width` or `height` is 2^31 or more",
         lambda c: max(c.arguments.get(name) or 0 for name in ("x", "y", "width", "height")) >= INT,
         kinds=ERROR, says=("Invalid Parameter format",), source="src/operator/image/crop-inl.h:45",
         why="These four parameters are `int`.",
         instead=WayRound("Use `nd.slice_axis`.", "out = nd.slice_axis(x, 0, y, y + height)",
                          "nd.image.crop/far/column")),
]  # fmt: skip
