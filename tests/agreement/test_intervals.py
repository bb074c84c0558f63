import numpy as np
import pytest
from pytest import approx
from scipy import stats

from annotate.agreement import Undefined, difference, mean, median, proportion


@pytest.mark.parametrize(("count", "sample"), [(0, 10), (3, 40), (81, 263), (29, 29)])
def test_a_proportion_has_wilsons_interval_as_in_scipy(count, sample):
    found = proportion(count, sample)
    peer = stats.binomtest(count, sample).proportion_ci(method="wilson")
    assert (found.low, found.high) == approx(tuple(peer))


@pytest.mark.parametrize(("population", "wrong", "sample"), [(5000, 400, 200), (500, 60, 300)])
def test_an_error_rate_is_covered_in_about_95_samples_of_100(population, wrong, sample):
    covered = 0
    for errors in range(sample + 1):
        found = proportion(errors, sample, population=population)
        if found.low <= wrong / population <= found.high:
            covered += stats.hypergeom.pmf(errors, population, wrong, sample)
    assert covered == approx(0.95, abs=0.02)


def test_checking_every_item_leaves_no_doubt():
    found = proportion(3, 20, population=20)
    assert found.low == found.value == found.high == 0.15


def test_impossible_counts_are_refused():
    with pytest.raises(ValueError, match="count of 5"):
        proportion(5, 4)
    with pytest.raises(ValueError, match="from 3 items"):
        proportion(1, 4, population=3)


def test_means_and_medians_have_the_intervals_of_scipy():
    values = np.random.default_rng(0).lognormal(size=41).tolist()
    found = mean(values)
    assert (found.low, found.high) == approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    found = median(values)
    assert (found.low, found.high) == approx(
        tuple(stats.quantile_test(values).confidence_interval())
    )
    assert median([1, 2, 3, 4, 5]).low is None
    assert mean([0.5, 1, 1], bounds=(0, 1)).high == 1


def test_a_difference_of_proportions_has_newcombes_interval():
    found = difference(proportion(56, 70), proportion(48, 80))
    assert (found.value, found.low, found.high) == approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert found.differs_from_zero
    assert not difference(proportion(6, 10), proportion(5, 10)).differs_from_zero


def test_nothing_is_made_up_for_an_empty_sample():
    assert {figure.reason for figure in (proportion(0, 0), mean([]), median([]))} == {
        Undefined.NO_ITEMS
    }
    assert difference(proportion(1, 2), proportion(0, 0)).reason == Undefined.EMPTY_GROUP
