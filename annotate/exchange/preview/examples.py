"""The first items, under the titles that the project gives its types and questions."""

from annotate.exchange.preview.part import Part
from annotate.exchange.preview.scheme import scheme_in
from annotate.scheme.terms import titles


class Examples(Part):
    def set_up(self) -> None:
        examples = self.report.get("examples", ())
        if self.project.has_essays:
            self.template = "exchange/preview/essays.html"
            title = titles(scheme_in(self.report, self.project).components)
            self.rows = [
                (essay, [(title.get(label, label), words) for label, words in essay["spans"]])
                for essay in examples
            ]
            self.has_spans = any(essay["spans"] for essay in examples)
            return
        self.template = "exchange/preview/arguments.html"
        answers = [argument.get("described", {}) for argument in examples]
        shown = {name for each in answers for name, given in each.items() if given}
        self.has_topics = any(argument.get("topic") for argument in examples)
        self.questions = [each for each in self.project.questions if each.name in shown]
        self.rows = [
            (argument, [given.get(question.name, "") for question in self.questions])
            for argument, given in zip(examples, answers, strict=True)
        ]


class ListExamples(Part):
    template = "exchange/preview/concepts.html"
