"""Panel runs this once for each visitor."""

import panel as pn

from fooled.dashboard import Lab

try:
    lab = Lab(whole_page=True)
except ValueError as damaged_cache_or_course:
    message = pn.pane.Str(str(damaged_cache_or_course), styles={"white-space": "pre-wrap"})
    message.servable(title="Fooled")
else:
    if pn.state.location:
        # A first look. The link is read again once the browser has sent the student's own work.
        lab.open_link(pn.state.location.search)
        lab.notice = ""
    title = lab.course.chapters[lab.chapter].title
    lab.servable(title=f"{title} · {lab.course.title}", location=False)
