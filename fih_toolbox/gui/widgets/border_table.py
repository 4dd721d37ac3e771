"""The original, ideal and achieved borders, a row an itemset, with the differences first."""

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.state.values import TableRow
from fih_toolbox.gui.widgets.table_cells import CellLook
from fih_toolbox.gui.widgets.table_view import TableView

_ACHIEVED = 3


class BorderTable(TableView):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Borders")
        self.compact()

    def look(self, row: TableRow, column: int) -> CellLook:
        if not column:
            return CellLook()
        if row.cells[column] in ("new", "gone"):
            return CellLook("alert" if column == _ACHIEVED else "accent", bold=True)
        return CellLook("muted")
