"""Reads each essay once, trains the networks on it, and averages what they say."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from mining.adaptation import suits_rules
from mining.default.answers import Answers
from mining.default.critic import Critic
from mining.default.decoding import propose
from mining.default.deference import toward_boundaries, toward_sentences
from mining.default.linking import premise_of
from mining.default.outline import Outline, pooled
from mining.default.panel import Panel
from mining.default.positions import Components
from mining.default.reading import Lesson, Reading, places_of
from mining.default.scales import Judgement, Scales
from mining.default.usage import Usage
from mining.layout import Layout
from mining.metrics import f_micro
from mining.neural import crf
from mining.neural.calibration import Calibration
from mining.neural.encoder import Encoder
from mining.neural.miner import FEWEST_DEV_ESSAYS, NeuralMiner
from mining.neural.training import Learner, Run, fit, mixed_precision, training_precision
from mining.options import DefaultOptions
from mining.rules.miner import RuleMiner
from mining.structures import LabelledEssay, Structure
from modelling.languages import base_language

_CPU_LAYERS = 8
_GPU_TUNED_LAYERS = 12
_AVERAGED_LAYERS = 4
_READING_SHARE = 0.25


class DefaultMiner(NeuralMiner, Learner):
    recipe = "default"
    shape_options = ("encoder", "layers", "members")
    options: DefaultOptions

    def assemble(self, new_encoder: Callable[[], Encoder]) -> None:
        options, scheme = self.options, self.scheme
        self.encoder = new_encoder()
        self.encoder.tune(options.tuned_layers, dropout=0.1)
        self.encoder.round_to_half()
        width = self.encoder.width
        self.members = nn.ModuleList(
            Scales(width, scheme, options.dropout) for _ in range(options.members)
        )
        self.critics = nn.ModuleList(Critic(width, scheme) for _ in range(options.members))
        self.usage = Usage()
        self.crf = crf.BioCrf(scheme.labels)
        # A few of an encoder's channels are far larger than the rest, until standardized.
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    @classmethod
    def complete(
        cls, options: DefaultOptions, language: str, device: torch.device
    ) -> DefaultOptions:
        gpu = device.type == "cuda"
        if options.tuned_layers is None:
            options = replace(options, tuned_layers=_GPU_TUNED_LAYERS if gpu else 0)
        if options.encoder:
            return options
        family = "roberta" if base_language(language) == "en" else "xlm-roberta"
        encoder = f"FacebookAI/{family}-{'large' if gpu else 'base'}"
        layers = options.layers or (None if gpu else _CPU_LAYERS)
        return replace(options, encoder=encoder, layers=layers)

    def restore(self, learned: dict[str, Any]) -> None:
        super().restore(learned)
        self.usage = usage = Usage(**learned)
        if "link_types" not in learned:  # Format 1.
            self.critics = nn.ModuleList()
            for member in self.members:
                member.has_rivals = True
            names, premise = self.scheme.labels, premise_of(self.scheme)
            if {a for a in names for b in names if usage.allows(a, b)} == {premise}:
                self.usage = replace(usage, premise=premise)

    def inherit(self, other: Self) -> None:
        """A model of format 1 has no critics to pass on."""
        self.load_state_dict(other.state_dict(), strict=bool(other.critics))
        self.usage, self.inherited = other.usage, True

    def place(self, device: torch.device) -> None:
        super().place(device)
        self.encoder.use_int8(self.options.int8 and device.type == "cpu")

    def parameter_groups(self) -> list[tuple[nn.Module, float]]:
        rate = self.options.learning_rate
        return [
            (self.encoder, self.options.encoder_learning_rate),
            *(group for member in self.members for group in member.parameter_groups(rate)),
            (self.critics, rate),
            (self.crf, crf.LEARNING_RATE),
        ]

    def learn(self, train: Sequence[LabelledEssay], dev: Sequence[LabelledEssay], run: Run) -> None:
        share = _READING_SHARE if self.encoder.frozen else 0.01
        self.encoder.use_int8(self.options.int8 and self.encoder.frozen)
        layouts = [Layout.of(item.essay) for item in (*train, *dev)]
        structures = [item.structure for item in train]
        self.usage = replace(
            Usage.of(layouts[: len(train)], structures, self.scheme),
            essays=max(len(train), self.usage.essays),
            rules_f1=self._rules_f1(train),
        )
        self.learned = asdict(self.usage)
        readings = []
        for done, layout in enumerate(layouts):
            run.progress(share * done / len(layouts), f"Reading essay {done + 1} of {len(layouts)}")
            readings += self._read([layout])
        lessons = [
            Lesson.of(reading, structure, self.scheme, self.usage)
            for reading, structure in zip(readings, structures, strict=False)
        ]
        if not self.inherited:
            self._standardize(readings[: len(train)])
        gold = [item.structure for item in dev]

        def mine_dev(precision: torch.autocast) -> list[Structure]:
            with torch.no_grad(), precision:
                return [self._decode([reading])[0] for reading in readings[len(train) :]]

        self.history = fit(
            self,
            lessons,
            lambda: f_micro(gold, mine_dev(training_precision(self))),
            self.options,
            replace(run, progress=run.progress.between(share, 1)),
            keep_best=len(dev) >= FEWEST_DEV_ESSAYS,
        )
        self.encoder.round_to_half()
        self.encoder.use_int8(self.options.int8)
        mined = mine_dev(mixed_precision(self.device))
        self.calibration = Calibration.fit(gold, mined, with_links=True)

    def mine(self, layouts: Sequence[Layout]) -> list[Structure]:
        return self._decode(self._read(layouts))

    def loss(self, batch: Sequence[Lesson]) -> Tensor:
        readings = [lesson.reading for lesson in batch]
        vectors = self._vectors(readings)
        views = [m.read(vectors, [reading.places for reading in readings]) for m in self.members]
        emissions: list[Tensor] = []
        tags: list[Tensor] = []
        for _, scores in views:
            for lesson, rows in zip(batch, scores, strict=True):
                emissions += lesson.reading.by_paragraph(rows)
                tags += lesson.reading.by_paragraph(lesson.tags)
        loss = self.crf.quick_loss(emissions, tags)
        if judged := {n: each for n, each in enumerate(batch) if len(each.answers.labels)}:
            lessons = judged.values()
            answers = Answers(*self._joined([lesson.answers for lesson in lessons]))
            outline = Outline(*self._joined([lesson.outline for lesson in lessons]))
            wholes = [
                (pooled(vectors[n], e.components), e.pair_features) for n, e in judged.items()
            ]
            spans, pairs = self._joined(wholes)
            for member, critic, (states, _) in zip(self.members, self.critics, views, strict=True):
                opinions = member.judge(
                    [states[n] for n in judged], [e.components for e in lessons]
                )
                loss = loss + Judgement(*self._joined(opinions)).loss(answers)
                loss = loss + critic.loss(spans, outline, pairs, answers)
        return loss / len(batch) / len(self.members)

    def _rules_f1(self, train: Sequence[LabelledEssay]) -> float:
        if not suits_rules(self.scheme):
            return 0.0
        ruled = RuleMiner(self.language, self.scheme).predict([item.essay for item in train])
        return f_micro([item.structure for item in train], ruled) or 0.0

    def _joined(self, essays: Sequence[Sequence[Tensor]]) -> list[Tensor]:
        return [torch.cat(parts).to(self.device) for parts in zip(*essays, strict=True)]

    def _read(self, layouts: Sequence[Layout]) -> list[Reading]:
        views = layouts
        if self.critics:
            views = [x.reflowed(keep_paragraphs=self.usage.reads_paragraphs) for x in layouts]
        passages = [self.encoder.read(x, range(len(x.words)), title="text") for x in views]
        cached: Sequence[Tensor | None] = [None] * len(layouts)
        if self.encoder.frozen:
            with torch.no_grad(), mixed_precision(self.device):
                cached = [rows.half().cpu() for rows in self.encoder(passages, _AVERAGED_LAYERS)]
        places = [places_of(view, self.scheme, self.language, self.usage) for view in views]
        return [Reading(*parts) for parts in zip(layouts, places, passages, cached, strict=True)]

    def _encoded(self, readings: Sequence[Reading]) -> list[Tensor]:
        if self.encoder.frozen:
            return [r.vectors.to(self.device).float() for r in readings if r.vectors is not None]
        return self.encoder([reading.passage for reading in readings], _AVERAGED_LAYERS)

    @torch.no_grad()
    def _standardize(self, readings: Sequence[Reading]) -> None:
        self.eval()
        with training_precision(self):
            sample = torch.cat([self._encoded([reading])[0] for reading in readings[:32]]).float()
        spread = sample.std(0, correction=0)
        self.centre.copy_(sample.mean(0))
        self.spread.copy_(spread.clamp(min=max(float(spread.median()), 1e-2)))

    def _vectors(self, readings: Sequence[Reading]) -> list[Tensor]:
        vectors = [(rows - self.centre) / self.spread for rows in self._encoded(readings)]
        if not self.training:
            return vectors
        # Whole channels and whole words are dropped: far cheaper to draw than single values.
        rate = self.options.dropout
        return [
            rows
            * functional.dropout(rows.new_ones(rows.shape[1]), rate)
            * (torch.rand_like(rows[:, :1]) >= rate / 2)
            for rows in vectors
        ]

    def _decode(self, readings: Sequence[Reading]) -> list[Structure]:
        vectors, places = self._vectors(readings), [reading.places for reading in readings]
        views = [member.read(vectors, places) for member in self.members]
        structures = []
        for index, reading in enumerate(readings):
            emissions = torch.stack([scores[index] for _, scores in views]).float().mean(0)
            emissions = toward_sentences(emissions, reading, self.usage)
            emissions = toward_boundaries(emissions, reading.places, self.usage)
            lattices = self.crf.lattices(reading.by_paragraph(emissions))
            proposed, tagged = propose(reading.layout, lattices)
            if not proposed:
                structures.append(Structure())
                continue
            components = Components.of(reading.layout, reading.places, proposed)
            opinions = [
                member.judge([states[index]], [components])[0]
                for member, (states, _) in zip(self.members, views, strict=True)
            ]
            parts = zip(*opinions, strict=True)
            judgement = Judgement(*(torch.stack(part).mean(0).log_softmax(-1) for part in parts))
            panel = Panel(reading, components, self.scheme, self.usage)
            if self.critics:
                found = panel.decide(proposed, tagged, judgement, self.critics, vectors[index])
            else:
                found = panel.decide_without_critics(proposed, tagged, judgement)
            structures.append(found)
        return structures
