"""A chapter's folded section with its formula, its code and its paper."""

import inspect
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from fooled.dashboard.views.source import source_of


class Maths(NamedTuple):
    """`text` and `paper` are Markdown. In `text`, LaTeX stands between $ or $$."""

    text: str
    code: tuple[Callable[..., object], ...] = ()
    paper: str = ""


@cache
def typeset(maths: Maths) -> str:
    """As MathML, which browsers set by themselves."""
    from latex2mathml.converter import convert
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def formula(latex: str, options: dict[str, bool]) -> str:
        return convert(latex, display="block" if options["display_mode"] else "inline")

    markdown = MarkdownIt().use(dollarmath_plugin, renderer=formula)
    text = markdown.render(inspect.cleandoc(maths.text))
    paper = f'<p class="aside">{markdown.renderInline(maths.paper)}</p>'
    code = "".join(
        f'<h3 class="chart-title">{_file_of(function)}</h3>{source_of(function)}'
        for function in maths.code
    )
    return f'<div class="columns maths"><div>{text}{paper}</div><div>{code}</div></div>'


def _file_of(function: Callable[..., object]) -> str:
    return re.sub(r"^fooled\.", "", function.__module__).replace(".", "/") + ".py"
