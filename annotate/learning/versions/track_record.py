"""How good the model in use is, read from the comparisons that its task's versions recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotate.agreement.figure import Figure
from annotate.learning.models import ModelVersion

# A gain that is surely below this is not worth more labelling.
_SMALL_GAIN = 0.03
# Fewer new labels than this share would gain little even on a steep curve.
_FAIR_GROWTH = 0.2


@dataclass(frozen=True)
class Growth:
    """What more labels did, by two models' first suggestions for the same items."""

    fewer: int
    more: int
    gain: Figure

    @property
    def verdict(self) -> str:
        low, high = self.gain.low or 0, self.gain.high or 0
        if low > 0:
            return "helps"
        # The older model won on many of these very items. If they are few, that luck hides a gain.
        is_precise = high - low <= 2 * _SMALL_GAIN
        has_grown = self.fewer and self.more >= (1 + _FAIR_GROWTH) * self.fewer
        return "level" if has_grown and is_precise and high < _SMALL_GAIN else "unclear"


@dataclass(frozen=True)
class TrackRecord:
    now: Figure
    # At the comparison before. After the first, it is the model that was replaced.
    before: Figure | None
    before_was_untrained: bool
    growth: Growth | None


def track_record(versions: Sequence[ModelVersion]) -> TrackRecord | None:
    """`versions` are one task's, newest first. None until the model in use has been compared."""
    by_id = {version.pk: version for version in versions}
    current = next((version.pk for version in versions if version.is_current), None)
    measured = [version for version in versions if version.hit_rates]
    latest = next((v for v in measured if current in (v.pk, v.rival_id)), None)
    if latest is None or not (now := _rate(latest, own=latest.is_current)):
        return None
    rival = by_id.get(latest.rival_id or 0)
    earlier = next((version for version in measured if version.number < latest.number), None)
    if earlier:
        before = _rate(earlier, own=earlier.pk == latest.rival_id)
    else:
        before = _rate(latest, own=False) if latest.is_current else None
    was_untrained = not earlier and rival is not None and not rival.number
    return TrackRecord(now, before, was_untrained, _growth(latest, rival))


def _rate(version: ModelVersion, *, own: bool) -> Figure | None:
    stored = version.hit_rates.get("own" if own else "rival")
    return Figure(**stored) if stored else None


def _growth(version: ModelVersion, rival: ModelVersion | None) -> Growth | None:
    """Only where the two differ in nothing but their labels."""
    if not (rival and "gain" in version.hit_rates and version.labels > rival.labels):
        return None
    way, rivals_way = ((each.origin, each.recipe, each.options) for each in (version, rival))
    if version.origin != ModelVersion.Origin.TRAINED or (rival.number and way != rivals_way):
        return None
    return Growth(rival.labels, version.labels, Figure(**version.hit_rates["gain"]))
