"""The census asks MXNet's profiler which kernels a case reaches."""

from largetensor.catalog import selection
from largetensor.control.process import Worker
from largetensor.libraries.mxnet import census
from largetensor.model.sizes import GIB
from largetensor.worker.requests import Start


def test_it_leaves_the_null_device_alone_though_the_profiler_deletes_the_file_that_it_is_given(here, build):
    (null := here / "null").touch()
    build(f"import os\nos.devnull = {str(null)!r}")
    before, worker, case = set(here.iterdir()), Worker(GIB), selection.find("nd.degrees/vector")
    try:
        worker.prepare(Start.of(case))
        assert "degrees" in worker.ask(census.ListKernels(case), 60)
    finally:
        worker.stop()
    assert set(here.iterdir()) == before
