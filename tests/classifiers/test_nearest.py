import numpy as np

from classifiers.scorers.sentences import Nearest


def test_a_class_of_two_opposite_parts_wins_near_each_and_one_with_no_example_never():
    examples = np.array([[1, 0], [-1, 0], [0, 1]], dtype=np.float16)
    texts = np.tile(np.float32([[0.96, 0.28], [-0.96, 0.28], [0.28, 0.96]]), (400, 1))

    scores = Nearest(examples, np.array([0, 0, 1])).score(texts, classes=3)

    assert scores.argmax(axis=1).tolist() == [0, 0, 1] * 400
    assert set(scores.argmin(axis=1)) == {2}
