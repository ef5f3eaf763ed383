"""One process of the mutation run. It reads its subjects from standard input, and appends each answer to a file."""

import os
import pickle
import sys

from largetensor.cases.records import Case
from largetensor.catalog import selection
from largetensor.model import libraries
from largetensor.worker.library import adapter
from mutation.planting import against_every_mutant

library, native, subjects, seed = pickle.load(sys.stdin.buffer)
libraries.use(library)
adapter().start(native)
with open(sys.argv[1], "wb", buffering=0) as answers:
    for case_id, dtype in subjects:
        case = selection.find(case_id)
        assert isinstance(case, Case)
        answers.write(pickle.dumps(against_every_mutant(case, dtype, seed)))
os._exit(0)  # freeing a wrapped array while the interpreter shuts down would abort
