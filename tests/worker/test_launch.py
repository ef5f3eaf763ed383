"""A worker from outside."""

from largetensor.worker.launch import tidy


def test_a_message_loses_its_folders_but_not_its_place_in_mxnet():
    said = '[12:00:01] /home/me/mx/src/operator/a.cc:5: in "/opt/env/lib/b.py", x/y is 1/2\nStack trace:\n [bt] (0)'
    assert tidy(said) == 'src/operator/a.cc:5: in "b.py", x/y is 1/2'
