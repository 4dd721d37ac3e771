import openpyxl
import pytest

from fih_toolbox import files
from fih_toolbox.model.edits import Deletions, Edits


class Desk:
    """A folder in which to save files, read them and export them."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, content, name="data.csv"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @staticmethod
    def workbook(path, **sheets):
        """Save these rows. The book can be changed further, and saved again."""
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(path)
        return book, path

    def load(self, content, name="data.csv", **options):
        return files.load(self.save(content, name), **options)

    def read(self, content, name="data.csv", **options):
        return self.baskets(self.load(content, name, **options))

    @staticmethod
    def baskets(data):
        transactions = getattr(data, "transactions", data)
        return [list(transactions.named(row)) for row in transactions.rows]

    @staticmethod
    def deleting(dataset, *pairs):
        names = dataset.transactions.names
        return Edits(Deletions.of([row for row, _ in pairs], [names.index(name) for _, name in pairs]))

    def export(self, dataset, *pairs, name=None, **options):
        """Export less some (row, item) pairs, and return the path."""
        path = self.folder / (name or f"out-{dataset.path.name}")
        files.write_export(
            dataset, self.deleting(dataset, *pairs), path, lambda _: None, force=True, **options
        )
        return path

    def exported(self, dataset, *pairs, **options):
        return self.export(dataset, *pairs, **options).read_bytes().decode()


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
