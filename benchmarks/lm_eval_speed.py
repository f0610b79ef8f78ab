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
    # float32 is PyTorch's fastest type on processors without bfloat16 instructions.
    model = HFLM(pretrained=repo, dtype="float32", device="cpu")
    for line in sys.stdin:
        job = json.loads(line)
        model.batch_size_per_gpu = job["batch"]
        pairs = [(pair["context"], pair["continuation"]) for pair in job["pairs"]]
        model.loglikelihood([Instance("loglikelihood", {}, pair, 0) for pair in pairs], disable_tqdm=True)
        print("done", flush=True)


if __name__ == "__main__":
    main()
