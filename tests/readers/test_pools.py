import toy
from patsynth_readers import pools
from patsynth_readers.rows import open_patents
from patsynth_readers.settings import ReadSettings
from projects import write_patents


def test_an_export_is_parsed_once_and_again_when_it_or_its_columns_change(tmp_path, monkeypatch):
    path = write_patents(tmp_path / "export.csv", toy.patents(400))
    with path.open("a") as file:
        file.write("short,Only a title\n")
    monkeypatch.setattr(pools, "ROWS_PER_ENTRY", 150)
    parses, parse = [], pools.load
    monkeypatch.setattr(pools, "load", lambda *a, **k: parses.append(1) or parse(*a, **k))

    def loaded(**columns):
        table = open_patents(str(path), ReadSettings(columns=columns))
        file = pools.load_pool(table, tmp_path / "memo.sqlite")
        return file.records, file.stream.warnings()

    records, warnings = loaded()
    assert "fewer cells" in warnings[0]
    assert (loaded(), len(parses)) == ((records, warnings), 1)
    assert loaded(title="labels")[0][0].document.title == "move;chair"
    write_patents(path, toy.patents(399))
    assert (len(loaded()[0]), len(parses)) == (399, 3)
