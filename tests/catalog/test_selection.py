"""Selecting cases."""

import json
import lzma

import pytest
from conftest import ROOT

from largetensor import cli
from largetensor.catalog import catalogue, families, selection
from largetensor.libraries.mxnet import census, kernels


def listed(capsys, *arguments):
    assert cli.main(["--list", *arguments]) == 0
    return capsys.readouterr().out.splitlines()


def test_only_takes_families_operators_ids_and_wildcards_from_the_whole_catalogue(capsys):
    arcsin = ["nd.arcsin/vector", "nd.arcsin/vector/backward", "nd.arcsin/vector/float16"]
    assert listed(capsys, "--only", "nd.arcsin")[:3] == arcsin
    assert listed(capsys, "--only", "np.split/long-first/backward") == ["np.split/long-first/backward"]
    assert listed(capsys, "--only", "nd.radi*/vector") == ["nd.radians/vector"]
    assert "nd.floor/inline-just-below" in listed(capsys, "--only", "rounding")


def test_case_ids_are_unique():
    assert len({case.id for case in catalogue()}) == len(catalogue())


def test_the_default_profile_has_an_inline_check_and_a_catalogue_case_of_every_family(capsys):
    cases = [selection.find(case_id) for case_id in listed(capsys)]
    for is_inline in (True, False):
        assert {case.family for case in cases if ("/inline-" in case.id) == is_inline} == set(families())


def test_every_id_of_the_first_release_stays():
    stored = json.loads(lzma.decompress((ROOT / "tests/first_reference.json.xz").read_bytes()))
    assert {case["id"] for case in stored["cases"]} <= set(selection.everything())


@pytest.mark.parametrize(
    ("name", "reached"),
    [
        ("npx.embedding", "nd.Embedding/many/square"),
        ("npx.fully_connected", "nd.FullyConnected/square"),
        ("npx.rnn", "nd.RNN/gru/vector"),
        ("gluon.rnn.LSTM", "nd.RNN/lstm-time/vector"),
        ("np.swapaxes", "nd.swapaxes/square"),
    ],
)
def test_a_name_that_users_write_selects_the_cases_of_its_kernel(name, reached):
    chosen = [case.id for case in selection.select([name])]
    assert reached in chosen and "nd.sin/vector" not in chosen


def test_the_table_of_kernels_is_current(worker):
    assert kernels.FILE.read_text() == census.table(worker), "run python -m largetensor.libraries.mxnet.census"
