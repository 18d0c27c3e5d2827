"""The way between chapters, with the browser's history, and the notice of a lost connection."""

import param

from fooled.dashboard.components.component import Component, script


class Navigation(Component):
    """Requests a `chapter` on a click, and a `link` on Back or Forward."""

    brand = param.String()
    ready = param.Boolean(doc="Until it is, the page takes no input.")
    chapters = param.List(
        doc="Each one's key, title, group, query, and challenges `met` of `total`."
    )
    view = param.Dict(doc="The open `chapter`, its `link` and `title`, and the `shared` query.")
    owns_address = param.Boolean(doc="Whether to write the browser's address and title.")

    _esm = script("navigation.js")


class Connection(Component):
    """Says so when Python does not answer. `served` adds a heartbeat, and a reload when it can."""

    served = param.Boolean()

    _esm = script("connection.js")
