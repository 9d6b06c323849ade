from counterplay.play.grades import grade


def test_the_best_action_is_the_usual_one_where_values_are_too_close_to_tell():
    strategy = {"f": 0.0, "c": 0.95, "a97": 0.05}
    graded = grade("f", strategy, {"f": 0.0, "c": 2.0, "a97": 2.4}, error=0.5)
    assert (graded.best, graded.mistake) == ("c", True)


def test_an_action_without_a_value_is_never_the_best():
    assert grade("f", {"f": 0.1, "c": 0.9}, {"f": 0.0, "c": None}).best == "f"
