"""A table reads the same wherever its blocks end."""

import pytest

from ltr_demo import read_scores
from ltrlab.files import textfile

ROWS = [f"é{n}, {n % 3},{n}.5{' ' * 1000}\n" for n in range(10)]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(textfile, "BLOCK_LENGTH", 9)

    def read_rows(rows):
        path = tmp_path / "run.csv"
        path.write_text("".join(["qid,label,score\n", *rows]), encoding="utf-8")
        return read_scores(path)

    return read_rows


@pytest.mark.parametrize("at", range(len(ROWS)))
@pytest.mark.parametrize("blank", ["\n", ",,\n", "\xa0, ,\n", '"\n",,\n'])
def test_a_blank_row_may_come_anywhere(read, blank, at):
    rows = [*ROWS[:at], blank, *ROWS[at:]]
    run = read(rows)
    assert run.qid.tolist() == [f"é{n}" for n in range(10)]
    assert run.scores.tolist() == [n + 0.5 for n in range(10)]
    line = 2 + "".join(rows).count("\n")
    with pytest.raises(ValueError, match=f"line {line}: column 'score' is 'oops'"):
        read([*rows, "a,1, oops\n"])


@pytest.mark.parametrize("at", range(1, len(ROWS)))
def test_a_long_row_does_not_make_up_for_a_short_one(read, at):
    with pytest.raises(ValueError, match=f"line {at + 2}: .* has 4 cells"):
        read([*ROWS[:at], "a,1,2,\n", "a,1\n", *ROWS[at:]])


@pytest.mark.parametrize(
    ("last", "expected"),
    [('a,1,2,"open\na,1,2,shut\n', 'a cell opens with "'), ("a,1,2\n", "has 3 cells")],
)
def test_a_fault_far_down_a_file_is_found(write, last, expected):
    with pytest.raises(ValueError, match=f"line 20002: .*{expected}"):
        read_scores(write("qid,label,score,title\n" + "a,1,2,red\n" * 20_000 + last))
