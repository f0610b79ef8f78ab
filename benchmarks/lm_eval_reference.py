"""Runs lm-evaluation-harness's own tasks on local data, for lm-eval-agreement.mjs.

Each task includes the harness's configuration and changes only where the rows come from.
Reads a JSON list of runs on standard input, and writes each run's samples to its `out` file.
"""

import csv
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import lm_eval
from lm_eval.api.registry import get_model
from lm_eval.tasks import TaskManager

HARNESS_TASKS = Path(lm_eval.__file__).parent / "tasks"
Rows = list[dict[str, Any]]


def json_lines(path: Path) -> Rows:
    return [json.loads(line) for line in path.read_text("utf8").split("\n") if line]


def mmlu_rows(data: Path, subject: str, split: str) -> Rows:
    with (data / "mmlu" / split / f"{subject}_{split}.csv").open(encoding="utf8", newline="") as file:
        return [
            {"question": question, "subject": subject, "choices": choices, "answer": "ABCD".index(letter)}
            for question, *choices, letter in csv.reader(file)
        ]


def wikitext_rows(data: Path) -> Rows:
    text = (data / "wikitext2/wiki.test.raw").read_text("utf8")
    pages = re.split(r"\n(?= = [^=\n].* = $)", text, flags=re.MULTILINE)
    return [{"page": page} for page in pages if page.strip()]


def source(task: str, subject: str, data: Path) -> tuple[str, dict[str, Rows]]:
    """The harness's configuration file for a task, and the rows of each split."""
    if task == "mmlu":
        splits = {split: mmlu_rows(data, subject, split) for split in ("test", "dev")}
        return f"mmlu/default/mmlu_{subject}.yaml", splits
    if task == "hellaswag":
        rows = json_lines(next((data / "hellaswag").glob("*val*.jsonl")))
        return "hellaswag/hellaswag.yaml", {"train": rows, "validation": rows}
    if task == "winogrande":
        files = {"train": "train_xs", "validation": "dev"}
        return "winogrande/default.yaml", {s: json_lines(data / f"winogrande/{f}.jsonl") for s, f in files.items()}
    if task == "gsm8k":
        return "gsm8k/gsm8k.yaml", {s: json_lines(data / f"gsm8k/{s}.jsonl") for s in ("train", "test")}
    if task == "wikitext":
        return "wikitext/wikitext.yaml", dict.fromkeys(("train", "validation", "test"), wikitext_rows(data))
    name = {"arc_easy": "ARC-Easy", "arc_challenge": "ARC-Challenge"}[task]
    return f"arc/{task}.yaml", {s: json_lines(data / f"arc/{name}-{s}.jsonl") for s in ("train", "validation", "test")}


def write_task(folder: Path, task: str, subject: str, data: Path) -> str:
    name = f"local_{task}_{subject}"
    config, splits = source(task, subject, data)
    files = {split: str(folder / f"{name}-{split}.jsonl") for split in splits}
    for split, rows in splits.items():
        Path(files[split]).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    local = {
        "include": str(HARNESS_TASKS / config),
        "task": name,
        "dataset_path": "json",
        "dataset_name": None,
        "dataset_kwargs": {"data_files": files, "cache_dir": str(folder / "cache")},
    }
    (folder / f"{name}.yaml").write_text(json.dumps(local))
    return name


def evaluate(run: dict[str, Any], folder: Path) -> dict[str, Any]:
    names = {write_task(folder, run["task"], s, Path(run["data"])): s for s in run.get("subjects", [""])}
    options = {
        "pretrained": run.get("weights"),
        "dtype": run["dtype"],
        "device": "cpu",
        "max_length": run.get("context"),
    }
    model = get_model("hf")(**options) if run.get("weights") else get_model("dummy")()
    results = lm_eval.simple_evaluate(
        model=model,
        tasks=list(names),
        num_fewshot=run["shots"],
        limit=run.get("limit"),
        task_manager=TaskManager(include_path=str(folder), include_defaults=False),
        log_samples=True,
        bootstrap_iters=0,
    )
    samples = [
        {"subject": subject, "row": s["doc_id"], "requests": s["arguments"], "replies": s["resps"]}
        | {metric: s[metric] for metric in s["metrics"]}
        for name, subject in names.items()
        for s in results["samples"][name]
    ]
    return {"version": lm_eval.__version__, "metrics": list(results["results"].values()), "samples": samples}


def main() -> None:
    for run in json.load(sys.stdin):
        out = Path(run["out"])
        if not out.exists():
            with tempfile.TemporaryDirectory() as folder:
                out.write_text(json.dumps(evaluate(run, Path(folder))))


if __name__ == "__main__":
    main()
