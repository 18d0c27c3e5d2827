"""What surrounds the open chapter: the way to the others, and the browser's copy of the work."""

import sys
from typing import Any

import panel as pn
import param
from panel.viewable import Viewable

from fooled.course.chapters import ORDER
from fooled.dashboard.components.page import Connection, Navigation
from fooled.dashboard.components.reading import Fold
from fooled.dashboard.components.storage import BrowserStorage
from fooled.dashboard.glossary import whole_glossary
from fooled.dashboard.views.layout import Box, html, message
from fooled.dashboard.views.view import View

CREDIT = "The digits are from MNIST, by Yann LeCun, Corinna Cortes and Christopher J. C. Burges."

# By the chapter that begins each one.
GROUPS = {
    "lesson": "Attack",
    "false-security": "Defend",
    "bounds": "Prove",
    "proof": "Prove",
    "own-network": "Finish",
}


def _group(chapter: str) -> str:
    """An instructor's chapter has none, and joins the one before it."""
    earlier = ORDER[: ORDER.index(chapter) + 1] if chapter in ORDER else ()
    return next((GROUPS[key] for key in reversed(earlier) if key in GROUPS), "")


class Frame(View):
    ready = param.Boolean(False, doc="Whether the browser has sent what it kept.")

    def content(self) -> Box:
        lab, progress = self.lab, self.lab.progress
        studying = pn.bind(lambda present: not present, lab.param.present)
        navigation = Navigation(
            self._go,
            brand=lab.course.title,
            chapters=self._chapters,
            view=self._view,
            ready=self.param.ready,
            owns_address=lab.whole_page,
            visible=studying,
        )
        blocked = (
            "This browser blocks storage here, so your progress is not kept. "
            "Download your hand-in before you leave."
        )
        # Only the open chapter is on the page, so those opened before it cost nothing.
        main = Box(*self._open(), css="main", role="main")
        looks = ["box", "main"], ["box", "main", "presenting"]
        main.css_classes = pn.bind(looks.__getitem__, lab.param.present)
        lab.param.watch(lambda *_: main.param.update(objects=self._open()), ["chapter", "present"])
        connection = Connection(lambda: None, served=lab.whole_page, css_classes=["overlay"])
        return Box(
            *[connection] * (sys.platform != "emscripten"),  # The static site has none to lose.
            BrowserStorage(progress, self._start),
            navigation,
            message(pn.bind(lambda kept: "" if kept else blocked, progress.param.kept), "banner"),
            main,
            Fold(
                whole_glossary, label="Glossary", css_classes=["main", "section"], visible=studying
            ),
            html(self._footer, "footer", visible=studying),
        )

    def _open(self) -> list[Viewable]:
        return [self.lab.view_of(self.lab.chapter).__panel__()]

    def _start(self, query: str) -> None:
        if self.lab.whole_page:
            # What stood here before the link was read has been seen by nobody.
            self.lab.model_of(self.lab.chapter).looked_at.clear()
            self.lab.open_link(query)
            self.lab.param.trigger("link")
        self.ready = True

    def _go(self, chapter: str | None = None, link: str = "") -> None:
        if chapter is None:
            self.lab.open_link(link)
        else:
            self.lab.chapter = chapter

    @param.depends("lab.chapter", "lab.progress.completed")
    def _chapters(self) -> list[dict[str, Any]]:
        lab = self.lab
        return [
            {"key": key, "title": outline.title, "group": _group(key), "query": lab.query_of(key)}
            | {"met": lab.progress.count(key), "total": len(outline.challenges)}
            for key, outline in lab.course.chapters.items()
        ]

    @param.depends("lab.link")
    def _view(self) -> dict[str, str]:
        lab = self.lab
        title = f"{lab.course.chapters[lab.chapter].title} · {lab.course.title}"
        return {
            "chapter": lab.chapter,
            "link": lab.link,
            "title": title,
            "shared": lab.shared_query,
        }

    @param.depends("lab.progress.undownloaded")
    def _footer(self) -> str:
        reminder = (
            '<p class="reminder">You have work that is not downloaded yet. It is only in this '
            "browser, which may clear it: Safari does after a week. Download it under Hand in.</p>"
        )
        remind = self.lab.progress.undownloaded and "hand-in" in self.lab.course.chapters
        return f"<footer>{reminder * remind}<p>{CREDIT}</p></footer>"
