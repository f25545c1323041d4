"""A time plot of the gaze's x and y coordinates."""

import time
from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg

from ....calibration import Screen
from ...gaze.types import GazeSample
from .. import theme

TIME_RANGE_S = 8
TICK_INTERVAL_S = 2
AXIS_COLORS = {"x": theme.ACCENT, "y": theme.SECONDARY}
# In fractions of the screen's size. Values are clipped to just inside the visible range.
_VISIBLE_RANGE = (-0.1, 1.1)
_CLIP_RANGE = (-0.09, 1.09)


class GazePlot(pg.PlotWidget):
    """A plot of the unsmoothed gaze over the last `TIME_RANGE_S` seconds."""

    def __init__(self) -> None:
        super().__init__(background=theme.PANEL, enableMenu=False)
        plot = self.getPlotItem()
        assert plot is not None
        view_box: pg.ViewBox = plot.getViewBox()
        view_box.setMouseEnabled(False, False)
        view_box.invertY()
        view_box.setRange(xRange=(-TIME_RANGE_S, 0.1), yRange=_VISIBLE_RANGE, padding=0)
        plot.hideButtons()
        ticks_by_axis = {
            "left": [(0, "left / top"), (1, "right / bottom")],
            "bottom": [(-age_s, f"{age_s} s ago") for age_s in range(TICK_INTERVAL_S, TIME_RANGE_S, TICK_INTERVAL_S)],
        }
        for axis_name, ticks in ticks_by_axis.items():
            axis = plot.getAxis(axis_name)
            axis.setTicks([ticks])
            axis.setPen(theme.BORDER)
            axis.setTextPen(theme.MUTED)
            axis.setCacheMode(axis.CacheMode.DeviceCoordinateCache)
        plot.getAxis("left").setWidth(100)
        self.curves = [pg.PlotCurveItem(pen=pg.mkPen(color), connect="finite") for color in AXIS_COLORS.values()]
        for curve in self.curves:
            view_box.addItem(curve, ignoreBounds=True)

    def show_history(self, history: Iterable[tuple[float, GazeSample]], screen: Screen | None) -> None:
        """Plot `history`, a series of capture times with their samples. Invalid samples appear as gaps."""
        now = time.perf_counter()
        rows = [
            (timestamp - now, sample.x, sample.y) for timestamp, sample in history if timestamp > now - TIME_RANGE_S
        ]
        times_s, *coordinates_px = np.array(rows, float).reshape(-1, 3).T
        size_px = screen.size_px if screen else (np.nan, np.nan)
        for curve, values_px, length_px in zip(self.curves, coordinates_px, size_px, strict=True):
            curve.setData(times_s, (values_px / length_px).clip(*_CLIP_RANGE))
