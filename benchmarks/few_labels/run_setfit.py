"""Run in SetFit's own environment: python run_setfit.py FOLDER

It reads labelled and held-out texts there, and writes the rankings and the CPU seconds taken.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    model = SetFitModel.from_pretrained(job["encoder"], device="cpu")
    model.model_body.max_seq_length = job["longest"]
    arguments = TrainingArguments(
        output_dir=str(folder),
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        show_progress_bar=False,
        **job["settings"],
    )
    labelled = Dataset.from_dict({"text": job["texts"], "label": job["labels"]})
    Trainer(model=model, args=arguments, train_dataset=labelled).train()
    seconds = time.process_time()
    chances = model.predict_proba(job["held_out"], as_numpy=True)
    rankings = model.model_head.classes_[np.argsort(-chances)].tolist()
    result = {"rankings": rankings, "seconds": seconds}
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
