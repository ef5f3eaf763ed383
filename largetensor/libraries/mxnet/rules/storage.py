"""Other ways to hold a tensor: quantized, sparse, or in a file."""

from typing import Any

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import in_parts
from largetensor.rules.operators import Arguments
from largetensor.rules.rule import ERROR, INT, STRAY, UINT, VALUE, Rule, WayRound

QUANTIZERS = [
    Operator("nd.contrib.quantize(data)", "npx.contrib_quantize"),
    Operator("nd.contrib.quantize_v2(data)", "npx.contrib_quantize_v2"),
    Operator("nd.contrib.dequantize(data)"),
    Operator("nd.contrib.requantize(data)", "npx.requantize"),
]
INTGEMM = [
    Operator(f"nd.contrib.intgemm_{name}(data)", f"npx.intgemm_{name}")
    for name in ("fully_connected", "prepare_data", "prepare_weight")
]
CAST_STORAGE = Operator("nd.cast_storage(data, stype)", "NDArray.tostype", "nd.sparse.cast_storage")
SAVE = Operator("npx.save(*arrays)", "npx.savez", blocks=["Block.save_parameters"])


@SAVE.spelt("npx.save", "npx.savez")
def _save(*given: Any, **named: Any) -> Arguments:
    return {"arrays": (*given, *named.values())}


RULES = [
    Rule("quantize-reorder", QUANTIZERS, "an axis has 2^32 elements or more",
         lambda c: c.x.longest >= UINT,
         kinds=VALUE, source="src/operator/quantization/dnnl/dnnl_quantize_v2-inl.h:154",
         why="The tensor goes whole to oneDNN's reorder, which writes only its first n mod 2^32 elements. `quantize`, "
             "`dequantize` and `requantize` do the same in the files beside this one.",
         instead=in_parts("nd.contrib.quantize/vector", "nd.contrib.quantize(x[part, ...], y, z, out_type='int8')[0]",
                          "nd.empty(x.shape, dtype='int8')", "Work on parts, with one range for all.")),
    Rule("intgemm-index", INTGEMM, "the input has 2^32 elements or more",
         lambda c: c.x.size >= UINT,
         kinds=VALUE, source="src/operator/contrib/intgemm/prepare_data_op.cc:102",
         why="The size goes to the intgemm library, whose `Index` is an `unsigned int`. The operators beside this one "
             "pass it their sizes too.",
         instead=in_parts("nd.contrib.intgemm_fully_connected/vector",
                          "nd.contrib.intgemm_fully_connected(x[part], y, num_hidden=8, no_bias=True, "
                          "out_type='int32')",
                          "nd.empty((len(x), 8), dtype='int32')")),
    Rule("storage-row", [CAST_STORAGE], "a dense array of more than 2^31 rows is made sparse",
         lambda c: c.x.storage == "default" != c.stype and c.x.shape[0] > INT,
         kinds=STRAY, source="src/operator/tensor/cast_storage-inl.h:50",
         why="The kernels that make a dense array sparse take their row as an `int` (line 176 for CSR).",
         instead=WayRound("Make the sparse array from its values and indices, as `nd.sparse.row_sparse_array` does.")),
    Rule("npy-shape", [SAVE], "an array that is saved has an axis of 2^31 elements or more, and is loaded again",
         lambda c: max((each.longest for each in c.inputs), default=0) >= INT,
         kinds=ERROR, says=("stoi",), source="src/serialization/cnpy.cc:245",
         why="Each length in a file's header is read with `std::stoi`, so a file with an axis of 2^31 or more cannot "
             "be loaded.",
         instead=WayRound("Reshape it so that no axis is that long, or save it with `nd.save`.",
                          "import tempfile\n"
                          "with tempfile.NamedTemporaryFile() as file:\n"
                          "    npx.save(file.name, x.reshape(8, len(x) // 8))\n"
                          "    out = npx.load(file.name).reshape(x.shape)",
                          "npx.save/vector")),
]  # fmt: skip
