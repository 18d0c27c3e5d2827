"""The lab's own code, on the page."""

import inspect
import re
import textwrap
from collections.abc import Callable
from functools import cache
from html import escape


@cache
def source_of(*functions: Callable[..., object]) -> str:
    """With comments and docstrings set apart."""
    source = "\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    marked = re.sub(r'("""(?s:.*?)"""|# .*)', r"<i>\1</i>", escape(source, quote=False))
    return f'<pre tabindex="0" role="group" aria-label="Python source">{marked}</pre>'
