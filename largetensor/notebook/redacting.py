"""An executed notebook as people send it on: without the paths and addresses of the machine that ran it."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from papermill.translators import translate_parameters

from largetensor.model import shipped_files
from largetensor.model.parameters import Parameters, shown_path
from largetensor.model.text import without_folders


def _shown(parameters: Parameters) -> dict[str, Any]:
    known = parameters.known_failures and shown_path(parameters.known_failures)
    return parameters.stored() | {"known_failures": known, "checks": [*map(shown_path, parameters.checks)]}


def remove_paths(notebook: NotebookNode, parameters: Parameters, run_folder: Path) -> None:
    # These are taken out by name, as they may have spaces in them, or stand in HTML.
    folders = [run_folder.resolve().parent, shipped_files.ROOT, Path(sys.prefix), Path.cwd()]
    known = sorted((f"{folder}/" for folder in folders if len(folder.parts) > 2), key=len, reverse=True)

    def cleaned(text: str, is_plain: bool = True) -> str:
        for folder in known:
            text = text.replace(folder, "")
        return without_folders(text) if is_plain else text

    shown = _shown(parameters)
    notebook.metadata.setdefault("papermill", {}).update(input_path=None, output_path=None, parameters=shown)
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = translate_parameters("python3", "python", shown, "Parameters")
        for output in cell.get("outputs", []):
            output.update({key: cleaned(output[key]) for key in ("text", "evalue") if key in output})
            if "traceback" in output:
                output.traceback = [*map(cleaned, output.traceback)]
            for kind, content in output.get("data", {}).items():
                if kind.startswith("text/"):
                    output.data[kind] = cleaned(content, is_plain=kind == "text/plain")
