import pytest

from occupancy.formats import delimited, envelope, json_reader, json_text, points, reader, records, tracks


@pytest.fixture
def small_pieces(monkeypatch):
    """Once it is called, a few kilobytes are read as a large file is: in many pieces, and by way of the disk."""

    def shrink():
        for module in (envelope, json_reader, json_text):
            monkeypatch.setattr(module, "CHUNK_BYTES", 2000)
        for module in (delimited, records):
            monkeypatch.setattr(module, "PIECE_CELLS", 150)
        monkeypatch.setattr(points, "_PIECE_ROWS", 20)
        monkeypatch.setattr(reader, "_MESSAGE_BYTES", 0)
        monkeypatch.setattr(tracks, "_KEPT_IN_MEMORY", 3000)

    return shrink
