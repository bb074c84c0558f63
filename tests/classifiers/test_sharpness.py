import numpy as np

from classifiers.scorers.sharpness import Sharpness


def test_a_class_that_is_often_wrong_when_it_comes_first_is_trusted_less():
    first = np.repeat([0, 1], 100)
    scores, allowed = 3 * np.eye(3)[first], np.ones((200, 3), bool)
    labels = np.where(np.arange(200) < 140, first, 2)
    sharpness = Sharpness.fit([(scores, labels, allowed)])

    trust = sharpness.trust(scores, labels, allowed)
    sure = sharpness.probabilities(scores * trust[first, np.newaxis], allowed).max(axis=1)

    assert trust[0] > trust[2] > trust[1]
    assert sure[0] > 0.85
    assert sure[-1] < 0.6
