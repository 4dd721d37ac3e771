"""A field that shows one value of the plan, and changes it."""

from collections.abc import Callable

from fih_toolbox.gui.state.workspace import Workspace
from fih_toolbox.gui.widgets.controls import Field
from fih_toolbox.projects.recipe import Plan


class PlanField(Field):
    def __init__(
        self,
        workspace: Workspace,
        name: str,
        read: Callable[[Plan], str | int | None],
        write: Callable[[str], None],
        hint: str = "",
    ) -> None:
        super().__init__(name, hint)
        self._workspace, self._read, self._write = workspace, read, write
        self.setFixedWidth(84)
        self.editingFinished.connect(self.commit)
        workspace.watch(self._refresh, "plan")
        self._refresh()

    def commit(self) -> None:
        """Take whatever has been typed. If that changes nothing, the plan's value comes back."""
        if self.isModified():
            self.setModified(False)
            self._write(self.text().strip())
        self._refresh()

    def _refresh(self) -> None:
        if not self.isModified():
            value = self._read(self._workspace.plan)
            self.setText("" if value is None else str(value))
