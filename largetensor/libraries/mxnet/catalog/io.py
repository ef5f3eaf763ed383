"""In and out: files, pickles, NumPy and DLPack. What comes back must be what went in, and int8 makes it over 4 GiB."""

import textwrap
from dataclasses import replace

from largetensor.cases.kinds import Builder, args, rearranges, whole
from largetensor.cases.records import Record
from largetensor.oracle.formulas import same

#: A file with no name, which the system removes however the process ends.
SCRATCH = """import tempfile
with tempfile.TemporaryFile() as file:
    path = f"/proc/self/fd/{{file.fileno()}}"
"""
BLOCKS = """saved, loaded = gluon.Block(), gluon.Block()
saved.weight, loaded.weight = (gluon.Parameter("weight", shape=x.shape, dtype=x.dtype, grad_req="null") for _ in "ab")
saved.weight.initialize(init="zeros")
saved.weight.set_data(x)
saved.save_parameters(path)
del saved
loaded.load_parameters(path)
out = loaded.weight.data()"""


def carries(op: str, code: str = "out = {call}", arguments: Builder = whole) -> Record:
    record = rearranges(op, same, arguments).forward_only().typed("int8")
    return record.on("vector", "square", "long-first", "long-last", "rank4-trailing").written_as(code)


def saves(op: str, code: str) -> Record:
    return replace(carries(op, SCRATCH + textwrap.indent(code, "    ")), uses_disk=True)


def from_numpy(op: str, code: str = "out = {call}") -> Record:
    return carries(op, code, lambda s: args(s.x.as_host()))


OPERATORS = [
    saves("nd.save", "nd.save(path, [x])\nout = nd.load(path)[0]"),
    saves("npx.savez", "npx.savez(path, x=x)\nout = npx.load(path)['x']"),
    saves("npx.save", "npx.save(path, x)\nout = npx.load(path)"),
    saves("gluon.Block.save_parameters", BLOCKS),
    *(carries(f"{kind}.__getstate__", "import pickle\nout = pickle.loads(pickle.dumps(x))")
      for kind in ("NDArray", "np.ndarray")),
    carries("np.ndarray.asnumpy"),
    from_numpy("np.array", "out = np.array(x, dtype=x.dtype)"),
    from_numpy("nd.from_numpy", "out = nd.from_numpy(x.view()).copy()").typed("uint8"),
    carries("nd.from_dlpack", "out = nd.from_dlpack(nd.to_dlpack_for_read(x)).copy()"),
    carries("npx.from_dlpack", "out = npx.from_dlpack(npx.to_dlpack_for_read(x)).copy()"),
]  # fmt: skip
