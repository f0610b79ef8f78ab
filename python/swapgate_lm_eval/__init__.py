"""Registers the `swapgate` model with lm-evaluation-harness.

Each batch of requests goes to a swapgate process as one line of JSON. All scoring happens there.
"""

from __future__ import annotations

import json
import os
import subprocess
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The harness lists its own models only while its registry is empty, so they have to come first.
import lm_eval.models  # noqa: F401
from lm_eval.api.instance import Instance
from lm_eval.api.model import LM
from lm_eval.api.registry import register_model

__all__ = ["SwapgateError", "SwapgateLM"]

_MAIN = Path(__file__).resolve().parents[2] / "dist" / "cli" / "main.js"
# The harness hands these to every model; swapgate decides them for itself.
_IGNORED = {"batch_size", "max_batch_size", "device", "trust_remote_code"}
_ON_BY_DEFAULT = {"cache"}


class SwapgateError(RuntimeError):
    """swapgate stopped, after giving its reason on standard error."""

    def __init__(self, exit_code: int) -> None:
        super().__init__(f"swapgate stopped with exit code {exit_code}; its reason is printed above.")
        self.exit_code = exit_code


def _flags(options: dict[str, object]) -> Iterator[str]:
    for name, value in options.items():
        if value is None or name in _IGNORED:
            continue
        flag = name.replace("_", "-")
        if not isinstance(value, bool):
            yield f"--{flag}={value}"
        elif name == "think":
            yield "--think=on" if value else "--think=off"
        elif value != (name in _ON_BY_DEFAULT):
            yield f"--{flag}" if value else f"--no-{flag}"


@register_model("swapgate")
class SwapgateLM(LM):  # type: ignore[misc]
    """A model that swapgate can score. Arguments are the options of `swapgate lm-eval`."""

    def __init__(self, **options: object) -> None:
        super().__init__()
        node, *given = json.loads(os.environ.get("SWAPGATE_LM_EVAL", '["node"]'))
        self._process = subprocess.Popen(
            [node, str(_MAIN), "lm-eval", "--serve", *_flags(options), *given],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        # Closing its input is what tells swapgate to release the model and end.
        self.close = weakref.finalize(self, self._process.communicate)
        self._identity: dict[str, Any] = self._receive()

    def loglikelihood(self, requests: list[Instance]) -> list[tuple[float, bool]]:
        return [(logprob, greedy) for logprob, greedy in self._batch("loglikelihood", requests)]

    def loglikelihood_rolling(self, requests: list[Instance]) -> list[float]:
        return self._batch("loglikelihood_rolling", requests)

    def generate_until(self, requests: list[Instance]) -> list[str]:
        return self._batch("generate_until", requests)

    def apply_chat_template(self, chat_history: list[dict[str, str]], add_generation_prompt: bool = True) -> str:
        return str(self._ask("apply_chat_template", [chat_history, add_generation_prompt]))

    def chat_template(self, chat_template: bool | str = False) -> str | None:
        """What the template makes of a placeholder, for the harness's log: servers do not all show its source."""
        return self.apply_chat_template([{"role": "user", "content": "{{prompt}}"}]) if chat_template else None

    @property
    def tokenizer_name(self) -> str:
        return str(self._identity["tokenizer_name"])

    def get_model_info(self) -> dict[str, Any]:
        return {"swapgate": self._identity}

    def _batch(self, operation: str, requests: list[Instance]) -> list[Any]:
        return list(self._ask(operation, [request.args for request in requests]))

    def _ask(self, operation: str, arguments: list[Any]) -> Any:
        try:
            print(json.dumps({"operation": operation, "arguments": arguments}), file=self._process.stdin, flush=True)
        except BrokenPipeError:
            raise SwapgateError(self._process.wait()) from None
        return self._receive()

    def _receive(self) -> Any:
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            raise SwapgateError(self._process.wait())
        return json.loads(line)
