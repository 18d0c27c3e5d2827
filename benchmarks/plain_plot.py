"""The peer of dashboard/figures/adapter.py: the same figure in a plain DynamicMap."""

import holoviews as hv
import panel as pn
import param


class LivePlot(param.Parameterized):
    figure = param.Parameter(allow_refs=True)

    def __init__(self, figure, **pane_options):
        super().__init__(figure=figure)
        self.pipe = hv.streams.Pipe(data=self.figure)
        plot = hv.DynamicMap(lambda data: data, streams=[self.pipe])
        self.pane = pn.pane.HoloViews(plot, backend="bokeh", linked_axes=False, **pane_options)
        self.param.watch(self.show, "figure")

    def show(self, _event):
        # At its best: Bokeh's walk through the document is put off.
        with pn.io.hold(freeze=True):
            self.pipe.send(self.figure.map(lambda layer: layer.clone(layer.data), hv.Element))
