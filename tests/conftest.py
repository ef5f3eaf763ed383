import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from largetensor.archive.folders import Archive
from largetensor.archive.run_folder import DamagedRun
from largetensor.catalog import cases_of, selection
from largetensor.control.jobs import Job
from largetensor.control.process import Worker
from largetensor.control.verifying import verify
from largetensor.model import libraries
from largetensor.model.scale import Scale
from largetensor.model.sizes import GIB

ROOT = Path(__file__).parent.parent
NOTEBOOK = libraries.named("mxnet").notebook
#: Large enough for both controls and for windows. Its limits are 2^23 and 2^24.
MEDIUM = 2**24 + 2**16
WRAPPING_DEGREES = """
import planted
real = mxnet.nd.degrees
mxnet.nd.degrees = lambda x: planted.wrap(real(x), 2**24)
"""

# Two tests run at once, and OpenMP threads that spin while they wait would starve the other one.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


needs_mxnet = pytest.mark.skipif(not libraries.named("mxnet").is_installed, reason="MXNet is not installed")
needs_torch = pytest.mark.skipif(not libraries.named("torch").is_installed, reason="PyTorch is not installed")


@pytest.fixture(autouse=True)
def with_the_default_library_afterwards():
    yield
    libraries.use(libraries.DEFAULT)


@pytest.fixture
def in_torch():
    libraries.use("torch")


@pytest.fixture(scope="session")
def worker():
    """A real worker that can import `planted`."""
    shared = Worker(4 * GIB, {"PYTHONPATH": str(ROOT / "tests")})
    yield shared
    shared.stop()


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Call it with code, and workers that start from then on have that fault."""

    def plant(code):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        monkeypatch.setenv("PYTHONPATH", faulty_build(folder, code)["PYTHONPATH"])

    return plant


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def first_reference(folder):
    """The reference run as the first release stored it."""
    folder.mkdir(parents=True)
    (folder / "results.json").write_bytes(lzma.decompress((ROOT / "tests/first_reference.json.xz").read_bytes()))
    return folder


def run_case(worker, case, size=MEDIUM, **options):
    case = selection.find(case) if isinstance(case, str) else case
    return verify(Job(case, Scale.of(size), **{"seed": 0} | options), worker)


def planted_case(code, case_id="nd.degrees/vector", before=""):
    record = selection.find(case_id).record.written_as(f"import planted\n{before}\nout = {code}")
    return next(case for case in cases_of([record], "own") if case.id == case_id)


def faulty_build(folder, code):
    """An environment in which `code` runs right after `import mxnet`, as if a user's build differed."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        textwrap.dedent(f"""
        import importlib.machinery, sys

        class Patch:
            def find_spec(self, name, path=None, target=None):
                if name == "mxnet":
                    spec = importlib.machinery.PathFinder.find_spec(name)
                    load = spec.loader.exec_module
                    spec.loader.exec_module = lambda mxnet: (load(mxnet), exec({code!r}, {{"mxnet": mxnet}}))
                    return spec

        sys.meta_path.insert(0, Patch())
        """)
    )
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "tests")])}


def command(*arguments):
    return [sys.executable, str(ROOT / "run_report.py"), *map(str, arguments)]


def run_report(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def cases_in(folder):
    return {case["id"]: case for case in json.loads((folder / "results.json").read_text())["cases"]}


def recorded(archive):
    """The results so far of runs that may still be going."""
    with suppress(DamagedRun, FileNotFoundError):
        return [case for folder in Archive(archive).folders() for case in folder.read().cases]
    return []


def is_kept(stored, read):
    """Later versions may add fields."""
    if isinstance(stored, dict):
        return all(is_kept(value, read[key]) for key, value in stored.items())
    return stored == read
