"""`where=` and `--where`."""

import sqlite3
from contextlib import closing

import pytest
from test_search import Words, found, write

from streamchunk import OptionError
from streamchunk.search import Index
from streamchunk.search._where import as_test, from_flags


@pytest.mark.parametrize(
    "value, holds, fails",
    [
        ("kiln", "=kiln >=kil <=l", "=Kiln =kil >=2"),
        ("", "=", "<=internal >="),
        ("0.25", "<=0.5", ">=0.5"),
        ("12/31/2030", "=12/31/2030", "<=2026-01-01 >=01/01/2020"),
        ("1,200", "", "<=500"),
        ("2026-Q3", ">=2026-Q1", "<=2025-Q4"),
        ("2030-01-01", ">=2026", "<=20260101 >=10/01/2026"),
        ("2026-01-01T23:00:00-08:00", "=2026-01-02T07:00Z", "<=2026-01-02T00:00:00+00:00"),
        (2, "=2 =2.0 >=2 <=10 >=1.9.9", "=20 >=10 =true >=draft"),
        (1.25, "<=1.5 =1.250", ">=1.5"),
        (-3, "<=-2", ">=0"),
        ("10", ">=9 =10", "<=9 =010"),
        ("v2.1.3", ">=2.1 <=2.10", ">=2.2"),
        ("2.0-rc10", ">=2.0-rc9", "<=2.0-rc9"),
        ("draft", "=draft", ">=2 <=2"),
        (True, "=true =True", "=false =1 >=0"),
        (None, "", "=None = >=0"),
        ("2024-03-01", ">=2024-3-1 <=2024 =2024-03 >=2023-12-31", ">=2024-03-02 <=2023"),
        ("2024-03-01T10:00:00", "<=2024-03-01 =2024-03-01", ">=2024-03-01T11:00"),
        (["eng", "ops", 7], "=eng =ops >=7", "=en =sales"),
        ([], "", "=eng"),
    ],
)
def test_a_condition(value, holds, fails):
    for conditions, expected in ((holds, True), (fails, False)):
        for condition in conditions.split():
            assert from_flags([f"key{condition}"])({"key": value}) is expected, condition
            assert not from_flags([f"other{condition}"])({"key": value})


@pytest.mark.parametrize(
    "value, holds, fails",
    [
        ("1.10", ">=1.9 <=2 =v1.10.0", "=1.1 <=1.9"),
        (1.9, "<=1.10 =1.9", ">=1.10"),
        (1.1, "=1.10", "=1.2"),  # as YAML reads a bare 1.10
        ("2.0.0-rc1", "<=2 >=1.9", ">=2.0.0 =2"),
    ],
)
def test_a_version(value, holds, fails):
    for conditions, expected in ((holds, True), (fails, False)):
        for condition in conditions.split():
            assert from_flags([f"doc_version{condition}"])({"doc_version": value}) is expected


def test_a_callables_own_database_is_not_blamed_on_the_index(tmp_path):
    with Index(tmp_path / "i.db") as index, closing(sqlite3.connect(":memory:")) as own:
        index.update(write(tmp_path / "d", {"a.md": "Slip."}))
        with pytest.raises(sqlite3.OperationalError, match="no such table: permissions"):
            index.search("slip", where=lambda _: own.execute("SELECT * FROM permissions"))


def test_a_stale_file_passes_no_condition(cli, tmp_path):
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", {"a.md": "---\ngroups: [all]\n---\nSlip."}))
        write(tmp_path / "d", {"a.md": "---\ngroups: [hr]\n---\nSlip."})
        with index._database.writing():
            assert "stale" in cli("search", "slip", "--index", "i.db").out
            assert not cli("search", "slip", "--index", "i.db", "--where", "groups=all").out


def test_a_mapping():
    metadata = {"version": "2", "groups": ["eng"], "owner": {"team": "kilns"}, "draft": False}
    for where in [
        {"version": 2, "draft": False},
        {"groups": ("all", "eng")},
        {"owner.team": "kilns"},
        {"version>=": 1, "version<=": 2},
    ]:
        assert as_test(where)(metadata)
    for where in [{"version": 2, "groups": "ops"}, {"groups": []}, {"draft": 0}, {"no": None}]:
        assert not as_test(where)(metadata)


@pytest.mark.parametrize("flag", ["product", "=kiln", "a!=b", "a>2", "a==b"])
def test_a_wrong_flag_is_refused(flag):
    with pytest.raises(OptionError, match="KEY=VALUE"):
        from_flags([flag])


@pytest.mark.parametrize("where", ["product=kiln", {"version": {"$gte": 2}}])
def test_a_wrong_where_is_refused(where):
    with pytest.raises(OptionError, match="where"):
        as_test(where)


@pytest.mark.parametrize("embed", [None, Words()])
def test_it_filters_before_the_ranking_is_cut(tmp_path, embed):
    files = {"many.md": "".join(f"# Slip {n}\nSlip.\n" for n in range(300)), "Slip.md": "# A\nB."}
    files["ours.md"] = "---\nproduct: kiln\n---\nA long line that says little, and then slip."
    with Index(tmp_path / "i.db", embed=embed) as index:
        index.update(write(tmp_path / "d", files))
        source = (tmp_path / "d/ours.md").as_posix()
        for where in ({"product": "kiln"}, {"source": source}, lambda facts: "product" in facts):
            assert found(index, "slip", where=where) == ["ours.md:0"]
            assert [p.doc_id for p in index.context("slip", where=where).passages] == ["ours.md"]
        with pytest.raises(KeyError, match="product"):
            index.search("slip", where=lambda facts: facts["product"])


def test_the_command(cli, tmp_path):
    write(tmp_path, {f"{n}/a.md": f"---\nversion: {n}\n---\nSlip." for n in (1, 2, 10)})
    assert cli("search", "slip", "--where", "version>=3").out.startswith("10/a.md")
    result = cli("search", "slip", "--where", "version>=2", "--where", "version<=2")
    assert result.out == "2/a.md:4  a\n  Slip.\n"
    assert "--where needs" in cli("search", "slip", "--where", "versoin=2").err
    assert "KEY=VALUE" in cli("search", "slip", "--where", "version", status=2).err


def test_the_help_fits_on_a_screen(cli):
    lines = cli("search", "--help", COLUMNS="80").out.splitlines()
    assert len(lines) <= 23 and max(map(len, lines)) <= 80
