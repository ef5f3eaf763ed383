"""All that is particular to PyTorch, on the CPU."""

from largetensor.model.libraries import Library
from largetensor.model.shipped_files import ROOT

LIBRARY = Library(
    name="torch",
    title="PyTorch",
    version="2.13.0",
    tag="v2.13.0",
    how_to_get="install it beside largetensor, as with `pip install torch --index-url https://download.pytorch.org/whl/cpu`",
    example="torch.dot",
    families=(
        *("creation", "random", "arithmetic", "comparison", "functions", "activation", "reduction", "shape"),
        *("indexing", "ordering", "normalization", "layers", "loss", "linalg", "fft"),
    ),
    dtypes=("bfloat16", "float16", "float64", "int64", "uint8", "float32"),
    notebook=ROOT / "notebooks/large_tensor_torch.ipynb",
    profiles=ROOT / "params/torch",
    reference=ROOT / "reports/reference-torch",
    findings=ROOT / "docs/findings-torch.md",
    archive="reports/torch",
    switches="ATEN_CPU_CAPABILITY|TORCH_MKLDNN_.*|TORCH_LINEAR_.*|MKL_(CBWR|ENABLE_INSTRUCTIONS|DEBUG_CPU_TYPE)",
    bypasses="THP_MEM_ALLOC_ENABLE",
    # MKL would keep its buffers from call to call, with no poison in them.
    environment={"MKL_DISABLE_FAST_MM": "1"},
    dtype_in_code="torch.{}",
)
