"""The grids of the palette and the menu, and their geometry in screen pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...calibration import Screen
from ..frames import Point
from .actions import Action, Adjustment, Command, Request, Tool
from .settings import PaletteSide

type TileGrid = Sequence[Sequence[Action | None]]  # rows of cells; None is an empty cell

PALETTE_GRID: TileGrid = tuple(
    (action,) for action in (*Tool, Adjustment.SWITCH_PALETTE_SIDE, Command.PAUSE, Command.OPEN_MENU)
)
PAUSED_GRID: TileGrid = ((Command.OPEN_MENU,),)
MENU_GRID: TileGrid = (
    (Request.CORRECT_DRIFT, Command.RESUME, Request.CALIBRATE),
    (Adjustment.SHORTEN_DWELL, None, Adjustment.LENGTHEN_DWELL),
    (Adjustment.CYCLE_HEAD_SPEED, Command.PAUSE, Command.OPEN_QUIT_CONFIRMATION),
)
# Neither tile lies on the cursor's path from the menu's Quit tile back to the center.
QUIT_CONFIRMATION_GRID: TileGrid = (
    (None, None, Request.QUIT),
    (None, None, None),
    (Command.OPEN_MENU, None, None),
)

PALETTE_TILE_SIZE_DIAGONALS = (0.048, 0.038)  # width and height, as fractions of the screen diagonal
MENU_TILE_SIZE_DIAGONALS = (0.14, 0.085)
MAX_HEIGHT_FRACTION = 0.9  # of the screen


@dataclass(frozen=True)
class TileLayout:
    """A grid of equally sized tiles on the screen."""

    grid: TileGrid
    top_left_px: Point
    tile_size_px: Point

    @classmethod
    def create_palette(cls, screen: Screen, side: PaletteSide, grid: TileGrid = PALETTE_GRID) -> TileLayout:
        """Return the layout of `grid` at the left or right edge of `screen`."""
        alignment = 1 if side == PaletteSide.RIGHT else 0
        return cls._create_aligned(grid, PALETTE_TILE_SIZE_DIAGONALS, screen, alignment)

    @classmethod
    def create_menu(cls, screen: Screen, grid: TileGrid) -> TileLayout:
        """Return the layout of `grid` at the center of `screen`."""
        return cls._create_aligned(grid, MENU_TILE_SIZE_DIAGONALS, screen, alignment=0.5)

    @classmethod
    def _create_aligned(
        cls, grid: TileGrid, tile_size_diagonals: Point, screen: Screen, alignment: float
    ) -> TileLayout:
        """Return a vertically centered layout. `alignment` is horizontal, from 0 (left edge) to 1 (right edge)."""
        screen_width, screen_height = screen.size_px
        row_count = len(grid)
        column_count = len(grid[0])
        tile_width = min(tile_size_diagonals[0] * screen.diagonal_px, screen_width / column_count)
        tile_height = min(tile_size_diagonals[1] * screen.diagonal_px, MAX_HEIGHT_FRACTION * screen_height / row_count)
        left = alignment * (screen_width - tile_width * column_count)
        top = (screen_height - tile_height * row_count) / 2
        return cls(grid, (left, top), (tile_width, tile_height))

    @property
    def bottom_right_px(self) -> Point:
        return self.compute_position(len(self.grid[0]), len(self.grid))

    @property
    def tile_centers_px(self) -> dict[Action, Point]:
        return {
            action: self.compute_position(column + 0.5, row + 0.5)
            for row, actions in enumerate(self.grid)
            for column, action in enumerate(actions)
            if action
        }

    def compute_position(self, column: float, row: float) -> Point:
        """Return the screen position of fractional grid coordinates, where (0, 0) is the top-left corner."""
        return self.top_left_px[0] + column * self.tile_size_px[0], self.top_left_px[1] + row * self.tile_size_px[1]

    def find_action(self, position_px: Point) -> Action | None:
        """Return the action of the tile that contains `position_px`, or None."""
        column = int((position_px[0] - self.top_left_px[0]) // self.tile_size_px[0])
        row = int((position_px[1] - self.top_left_px[1]) // self.tile_size_px[1])
        is_inside = 0 <= row < len(self.grid) and 0 <= column < len(self.grid[0])
        return self.grid[row][column] if is_inside else None
