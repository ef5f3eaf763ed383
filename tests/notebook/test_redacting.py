"""What is left of the machine in a notebook that is sent on."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from largetensor.model.parameters import Parameters
from largetensor.notebook.redacting import remove_paths


def test_no_folder_or_address_is_left_and_the_names_of_files_are(here):
    home, run = "/home/ada", here / "our runs/tonight"
    given = {"out": str(run.parent), "checks": [f"{home}/ours.py"], "scheduler": "tcp://dask.example:8786"}
    outputs = [
        new_output("stream", text=f"Report: {run}/report.html"),
        new_output("error", ename="OSError", evalue=f"{home}/lib.so", traceback=[f"File \x1b[32m{home}/lib.py:3"]),
        new_output("display_data", data={"text/plain": f"'{home}/x.params'", "text/html": f"<p>{run}</p>"}),
    ]
    injected = new_code_cell(repr(given), metadata={"tags": ["injected-parameters"]})
    papermill = {"parameters": given, "input_path": f"{home}/in.ipynb", "output_path": f"{run}/report.ipynb"}
    notebook = new_notebook(cells=[injected, new_code_cell(outputs=outputs)], metadata={"papermill": papermill})
    remove_paths(notebook, Parameters(**given), run)
    text = nbformat.writes(notebook)
    assert [secret for secret in ("ada/", str(here), "our runs", "dask.example") if secret in text] == []
    assert all(name in text for name in ("ours.py", "lib.so", "lib.py:3", "x.params", "<p>tonight</p>"))
