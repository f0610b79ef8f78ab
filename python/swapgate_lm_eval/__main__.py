"""The harness's own command line, with the `swapgate` model registered."""

import sys

from lm_eval.__main__ import cli_evaluate

from . import SwapgateError

try:
    cli_evaluate()
except SwapgateError as error:
    sys.exit(error.exit_code)
except KeyboardInterrupt:
    sys.exit(130)
