"""What every chapter has around it: its title, controls, challenges and question."""

from html import escape
from typing import Any

import panel as pn
from markdown_it import MarkdownIt

from fooled.course import Outline, handin
from fooled.dashboard.components.reading import Fold
from fooled.dashboard.components.storage import StoredText
from fooled.dashboard.model.progress import Progress
from fooled.dashboard.views import controls
from fooled.dashboard.views.challenges import ChallengeList
from fooled.dashboard.views.layout import Box, html, markdown, message
from fooled.dashboard.views.maths import typeset
from fooled.dashboard.views.view import View


class ChapterPage(View):
    def __init__(self, chapter: Any) -> None:
        super().__init__(chapter.lab)
        self.chapter, self.outline = chapter, chapter.outline

    def content(self) -> Box:
        chapter, outline, lab = self.chapter, self.outline, self.lab
        praise = pn.bind(lambda titles: titles and f"Challenge met: {titles}", lab.param.praise)
        top: list[Any] = [Box(message(praise, "praise"), css="overlay"), self._lead()]
        stage: list[Any] = [controls.bar(lab, *chapter.controls()), chapter.__panel__()]
        if lab.present:
            return Box(*top, Box(*stage, css="stage"), css="present", role="article")
        top += [markdown(outline.text, "card")] if outline.text else []
        stage += [ChallengeList(chapter)] if outline.challenges else []
        return Box(
            *top,
            Box(*stage, css="stage"),
            *chapter.after(),
            *self._summary(),
            self._closing(),
            role="article",
        )

    def _lead(self) -> Box:
        title = html(f"<h1>{escape(self.outline.title)}</h1>")
        return Box(title, *[markdown(self.chapter.lead)] * (not self.lab.present), css="lead")

    def _summary(self) -> list[Any]:
        maths, takeaway, parts = self.chapter.maths, self.chapter.takeaway, list[Any]()
        if maths:
            parts.append(Fold(lambda: typeset(maths), label="The maths", css_classes=["section"]))
        if takeaway:
            parts.append(Box(html("<h3>To take away</h3>"), markdown(takeaway), css="takeaway"))
        return parts

    def _closing(self) -> Box:
        lab, outline, parts = self.lab, self.outline, []
        if outline.question:
            parts.append(explanation(lab.progress, outline))
        later = list(lab.course.chapters.values())[
            list(lab.course.chapters).index(outline.key) + 1 :
        ]
        if later and lab.chapter == outline.key:
            label, key = f"Next: {later[0].title} →", later[0].key
            parts.append(controls.button(label, lambda: lab.param.update(chapter=key), "primary"))
        return Box(*parts, css="section closing")


def explanation(progress: Progress, outline: Outline) -> StoredText:
    return StoredText(
        progress,
        entry=f"said/{outline.key}",
        label=MarkdownIt().renderInline(outline.question),
        rows=3,
        most_characters=handin.MOST_EXPLANATION,
        placeholder="A sentence or two. They go into your hand-in.",
        css_classes=["explanation"],
    )
