"""A worker from outside, in the environments that users have."""

import ctypes.util
import errno
import os
import subprocess
import sys
import tempfile

import pytest
from conftest import ROOT

from largetensor.control.process import Worker, WorkerLost
from largetensor.model.errors import BadParameters
from largetensor.model.sizes import GIB
from largetensor.worker import launch
from largetensor.worker.requests import Call

FLAGS = "-target x86_64-linux-gnu.2.17 -shared -fPIC -O2 -s -fno-builtin"
#: As tcmalloc's, it takes the order to poison memory and does nothing.
ALLOCATOR = "int mallopt(int option, int value) { return 1; }"


def compiled(path, code, *linked):
    """With the shim's flags, for which Zig has its own libraries ready."""
    command = [sys.executable, "-m", "ziglang", "cc", *FLAGS.split(), "-fno-optimize-sibling-calls"]
    path.with_suffix(".c").write_text(code)
    subprocess.run([*command, path.with_suffix(".c"), *linked, "-o", path], check=True)
    return str(path)


def test_a_message_loses_its_folders_but_not_its_place_in_mxnet():
    said = '[12:00:01] /home/me/mx/src/operator/a.cc:5: in "/opt/env/lib/b.py", x/y is 1/2\nStack trace:\n [bt] (0)'
    assert launch.tidy(said) == 'src/operator/a.cc:5: in "b.py", x/y is 1/2'


def test_only_variables_that_can_choose_a_kernel_make_another_build():
    choosing = ["MXNET_SAFE_ACCUMULATION", "ONEDNN_DEFAULT_FPMATH_MODE", "OPENBLAS_CORETYPE", "MXNET_OF_OUR_FORK"]
    others = """ONEDNN_VERBOSE DNNL_VERBOSE_TIMESTAMP DNNL_JIT_DUMP MXNET_SUBGRAPH_VERBOSE MXNET_PROFILER_AUTOSTART
        MXNET_CUDNN_AUTOTUNE_DEFAULT MXNET_GPU_MEM_POOL_TYPE MXNET_KVSTORE_USETREE MXNET_HOME MXNET_VERSION
        MXNET_TEST_SEED MXNET_ENGINE_TYPE MXNET_CPU_MEM_POOL_PAGE_SIZE ONEDNN_MAX_CPU_ISA HOME"""
    assert list(launch.among_switches(dict.fromkeys(choosing + others.split(), "1"))) == sorted(choosing)


def test_memory_is_poisoned_though_another_allocator_is_preloaded_and_other_preloads_stay(tmp_path):
    def in_the_worker():
        import ctypes

        from largetensor.worker import memory

        process = ctypes.CDLL(None)
        process.malloc.restype = ctypes.c_void_p
        with memory.fresh_memory_holds(7):
            return ctypes.string_at(process.malloc(5000), 5000), process.ours()

    allocator = compiled(tmp_path / "libtcmalloc.so", ALLOCATOR)
    ours = compiled(tmp_path / "libours.so", "int ours(void) { return 5; }")
    worker = Worker(GIB, {"LD_PRELOAD": f"{allocator}:{ours}"})
    worker.prepare()
    assert worker.ask(Call(in_the_worker), 60) == (b"\7" * 5000, 5)
    worker.stop()


@pytest.mark.parametrize("name", ["jemalloc", "tcmalloc_minimal"])
def test_a_real_allocator_under_another_name_is_refused_before_it_can_abort(tmp_path, name):
    if not (found := ctypes.util.find_library(name)):
        pytest.skip(f"lib{name} is not installed")
    assert launch.preloads(found) == []
    maps = subprocess.check_output(["cat", "/proc/self/maps"], env={"LD_PRELOAD": found}, text=True)
    (tmp_path / "libfast.so").symlink_to(next(word for word in maps.split() if f"lib{name}" in word))
    worker = Worker(GIB, {"LD_PRELOAD": str(tmp_path / "libfast.so")})
    with pytest.raises(WorkerLost, match=r"libfast\.so has replaced glibc's malloc"):
        worker.prepare()
    worker.stop()


def test_an_allocator_under_any_other_name_is_refused_by_that_name(tmp_path):
    worker = Worker(GIB, {"LD_PRELOAD": compiled(tmp_path / "libfast.so", ALLOCATOR)})
    with pytest.raises(WorkerLost, match=r"libfast\.so has replaced glibc's malloc"):
        worker.prepare()
    worker.stop()


def test_each_library_keeps_its_own_openmp_runtime_unless_one_is_preloaded(tmp_path):
    runtimes, users = [], []
    for number in (1, 2):
        runtimes.append(compiled(tmp_path / f"libomp{number}.so", f"int omp_get_thread_num() {{ return {number}; }}"))
        asking = "int omp_get_thread_num(); int ask() { return omp_get_thread_num(); }"
        users.append(compiled(tmp_path / f"libuser{number}.so", asking, runtimes[-1]))
    program = f"import ctypes; print([ctypes.CDLL(user).ask() for user in {users * 2}])"

    def answers(*preloaded):
        env = os.environ | {"LD_PRELOAD": " ".join(["./libshim.so", *preloaded])}
        return subprocess.check_output([sys.executable, "-c", program], env=env, cwd=launch.SHIM.parent, text=True)

    assert answers() == "[1, 2, 1, 2]\n"
    assert answers(runtimes[1]) == "[2, 2, 2, 2]\n"


def test_a_case_is_checked_in_full_under_a_limit_on_addresses_and_one_that_needs_more_is_no_suspect():
    program = """
from largetensor.catalog import selection
from largetensor.control import jobs, process, verifying
from largetensor.model.scale import Scale
job = jobs.Job(selection.find("nd.degrees/vector"), Scale.of(2**24 + 2**16), 0)
print(verifying.verify(job, worker := process.Worker(2**31)).grade)
job = jobs.Job(selection.find("nd.sin/vector/backward"), Scale.of(2**32 + 2**16), 0, effort=jobs.Effort.SLICES)
print((result := verifying.verify(job, worker)).suspect, result.sliced.failure.message)
"""
    limited = ["prlimit", f"--as={64 * GIB}", sys.executable, "-c", program]
    said = subprocess.check_output(limited, cwd=ROOT, text=True).splitlines()
    assert said == ["checked in full", "False it needs more addresses than `ulimit -v` allows"]


def test_a_worker_that_cannot_start_under_a_limit_on_addresses_names_that_limit(monkeypatch):
    monkeypatch.setattr(launch, "COMMAND", ("prlimit", f"--as={2**28}", *launch.COMMAND))
    monkeypatch.setattr(launch, "address_limit", lambda: 2**28)
    worker = Worker(GIB)
    with pytest.raises(WorkerLost, match=r"under a `ulimit -v` of 0\.2 GiB"):
        worker.prepare()
    worker.stop()


def test_a_full_temporary_folder_is_named(monkeypatch):
    def full_disk(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full_disk)
    with pytest.raises(BadParameters, match=f"cannot write to {tempfile.gettempdir()}: No space left on device"):
        Worker(GIB).prepare()
