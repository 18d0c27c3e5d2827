"""`dashboard/main.py` for each visitor, in a thread, so that an arrival holds up no slider."""

from pathlib import Path

import jinja2
from bokeh.application.handlers import FunctionHandler
from bokeh.document import Document
from panel.io.application import Application
from panel.io.state import set_curdoc

from fooled import dashboard

FOLDER = Path(dashboard.__file__).parent


def lab_application() -> Application:
    """Bokeh gives a function a thread. A folder, as `panel serve` has it, stops the process."""
    main = compile((FOLDER / "main.py").read_bytes(), FOLDER / "main.py", "exec")
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(FOLDER / "templates"))
    template = templates.get_template("index.html")

    def build(document: Document) -> None:
        document.template = template
        with set_curdoc(document):
            exec(main, {})

    return Application(FunctionHandler(build))
