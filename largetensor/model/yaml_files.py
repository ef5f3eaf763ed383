"""Reading the files that users write, with errors of one line that name the cause."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from largetensor.model.errors import BadParameters


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> dict:
        keys = [key.value for key, _ in node.value]
        if twice := next((key for key, _ in reversed(node.value) if keys.count(key.value) > 1), None):
            raise yaml.MarkedYAMLError(problem=f"{twice.value!r} is given twice", problem_mark=twice.start_mark)
        return super().construct_mapping(node, deep)


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        # Lines pasted from a web page or a chat come with no-break spaces.
        content = yaml.load(path.read_bytes().replace("\N{NO-BREAK SPACE}".encode(), b" "), _Loader)
    except OSError as error:
        raise BadParameters(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadParameters(f"{path}{line}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise BadParameters(f"{path} is not YAML text: {str(error).splitlines()[0]}") from None
    if not isinstance(content, dict | None):
        raise BadParameters(f"{path} must hold lines of `key: value`")
    return {str(key): value for key, value in (content or {}).items()}
