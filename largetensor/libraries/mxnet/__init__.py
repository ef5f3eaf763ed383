"""All that is particular to MXNet."""

from largetensor.model.libraries import Library
from largetensor.model.shipped_files import ROOT

# With the threaded engine an error surfaces in a later call, and time and memory are another thread's. The tuner turns
# threads off on a small host, and starts some while MXNet loads, which a fork would lose.
_PLAIN = {"MXNET_ENGINE_TYPE": "NaiveEngine", "MXNET_USE_OPERATOR_TUNING": "0"}

LIBRARY = Library(
    name="mxnet",
    title="MXNet",
    version="2.0.0b1",
    tag="2.0.0.beta1",
    how_to_get="it needs Python 3.10 or 3.11, where installing largetensor brings it. For PyTorch give --library torch",
    example="nd.take",
    families=(
        *("creation", "conversion", "random", "arithmetic", "comparison", "rounding", "trigonometry", "exponential"),
        *("reduction", "shape", "split_join", "indexing", "ordering", "sequence", "layers", "activation"),
        *("normalization", "bitwise", "linalg", "convolution", "recurrent", "detection", "image", "optimizer"),
        *("quantized", "sparse", "graph", "io"),
    ),
    dtypes=("float16", "float64", "int64", "int32", "int8", "uint8", "bool", "bfloat16", "float32"),
    notebook=ROOT / "notebooks/large_tensor_ops.ipynb",
    profiles=ROOT / "params",
    reference=ROOT / "reports/reference",
    findings=ROOT / "docs/findings.md",
    archive="reports",
    switches="MXNET_.*|OPENBLAS_CORETYPE.*",
    bypasses="MXNET_USE_NAIVE_STORAGE_MANAGER|MXNET_CPU_MEM_.*|MXNET_ONEDNN_DEBUG",
    environment={
        **_PLAIN,
        "MXNET_CPU_MEM_POOL_TYPE": "Naive",
        "MXNET_CPU_MEM_POOL_RESERVE": "0",
        "MXNET_CPU_MEM_LARGE_ALLOC_ROUND_SIZE": "4096",  # or a control's workspace would be counted in steps of 2 MiB
        "MXNET_CPU_TEMP_COPY": "1",
        "MXNET_STORAGE_FALLBACK_LOG_VERBOSE": "0",
        "MXNET_ONEDNN_ENABLED": "1",  # a worker for the native cases turns it off again
        "MXNET_MKLDNN_ENABLED": "1",
        "LARGETENSOR_HIDES_FORKS_FROM": "libmxnet",  # after a fork it would turn its parallel loops off for good
    },
    plain_environment=_PLAIN,
    pins_numpy=True,
    cuts_bfloat16=True,
)
