from ltrlab.core.progress import progress, under_way


def test_nested_loops_tell_their_places_and_print_nothing_off_a_terminal(capsys):
    places = [
        list(under_way.values())
        for _ in progress("ab", "folds")
        for _ in progress((step for step in range(1)), "trees")
    ]
    assert places == [["folds 1 of 2", "trees 1"], ["folds 2 of 2", "trees 1"]]
    assert not under_way
    assert capsys.readouterr() == ("", "")


def test_a_loop_that_stops_early_is_no_longer_under_way():
    for _ in progress(range(9), "trees"):
        break
    assert not under_way
