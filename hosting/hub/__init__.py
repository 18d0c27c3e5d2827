"""The launcher's tile. Every Jupyter server loads this as it starts, so it imports nothing big."""

import sys
from pathlib import Path
from typing import Any


def launcher() -> dict[str, Any]:
    """What jupyter-server-proxy needs in order to run the lab at `<base url>/fooled/`."""
    return {
        # -P: a student's own random.py, in the folder where Jupyter started, must not be imported.
        "command": [sys.executable, "-P", "-m", "fooled.cli", "serve", "--socket={unix_socket}"],
        # A port, even on loopback, would be open to the machine's other users.
        "unix_socket": True,
        # A whole class may start at once, on a slow shared disk.
        "timeout": 120,
        # A tab inside JupyterLab would be a frame, which hubs forbid.
        "new_browser_tab": True,
        "launcher_entry": {
            "title": "Fooled",
            "icon_path": str(Path(__file__).with_name("icon.svg")),
        },
    }
