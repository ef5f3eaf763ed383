"""Every operator that adds up along a long axis, on values as users have them. docs/precision.md says why."""

import importlib

from largetensor.cases.records import Record

#: Each has `RECORDS` by family. They build on the families' own tables, so they are loaded when they are asked for.
_TABLES = ("sums", "products", "normalizing", "sharing")


def records_of(family: str) -> list[Record]:
    tables = (importlib.import_module(f"{__name__}.{name}").RECORDS for name in _TABLES)
    return [record for table in tables for record in table.get(family, [])]
