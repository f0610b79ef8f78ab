"""Scores pairs with lm-evaluation-harness's `hf` backend, for scoring-speed.mjs to time.

Usage: lm_eval_speed.py REPO THREADS. Each line of input is a job, and each line of output says it is done.
"""

import json
import sys

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM


def main() -> None:
    repo, threads = sys.argv[1:]
    torch.set_num_threads(int(threads))
    models: dict[str, HFLM] = {}
    for line in sys.stdin:
        job = json.loads(line)
        if job["dtype"] not in models:
            models[job["dtype"]] = HFLM(pretrained=repo, dtype=job["dtype"], device="cpu")
        model = models[job["dtype"]]
        model.batch_size_per_gpu = job["batch"]
        pairs = [(pair["context"], pair["continuation"]) for pair in job["pairs"]]
        model.loglikelihood([Instance("loglikelihood", {}, pair, 0) for pair in pairs], disable_tqdm=True)
        print("done", flush=True)


if __name__ == "__main__":
    main()
