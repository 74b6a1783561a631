"""A real JupyterLab in a process of its own, on loopback, with none of the user's settings."""

import json
import os
import secrets
import subprocess
import sys

import nbformat

from tests.support.server import PATIENCE, ROOT, free_port, start_server


class JupyterLab:
    def __init__(self, folder):
        self.folder = folder
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._token = secrets.token_hex()
        env = os.environ | {"PYTHONPATH": str(ROOT), "JUPYTER_TOKEN": self._token}
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
            env[name] = str(folder / f".{name.lower()}")
        flags = {
            "ip": "127.0.0.1",
            "port": port,
            "ServerApp.port_retries": 0,
            "ServerApp.root_dir": folder,
            "LabApp.expose_app_in_browser": True,
            # Each of these three would otherwise ask a host on the internet.
            "LabApp.news_url": None,
            "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "LabApp.extension_manager": "readonly",
        }
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
        command += [f"--{name}={value}" for name, value in flags.items()]
        self._process = start_server(command, port, env=env, stderr=subprocess.DEVNULL)

    def write_notebook(self, name, sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), self.folder / name
        )

    def read_outputs(self, name):
        """Return the outputs of each cell of a saved notebook, as JSON."""
        notebook = nbformat.read(self.folder / name, 4)
        return [json.dumps(cell.outputs) for cell in notebook.cells]

    def address_of(self, name):
        """Each notebook opens in a workspace of its own, so that no other is on the page."""
        return f"/lab/workspaces/{name.partition('.')[0]}/tree/{name}?token={self._token}"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.terminate()  # JupyterLab ends its kernels first.
        try:
            self._process.wait(PATIENCE)
        finally:
            self._process.kill()
