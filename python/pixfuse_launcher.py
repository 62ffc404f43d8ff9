"""The `pixfuse` command. It lies outside the package so that starting it imports no NumPy."""

import importlib.util
import os
import signal
import sys


def main() -> None:
    spec = importlib.util.find_spec("pixfuse")
    for folder in (spec.submodule_search_locations if spec else None) or []:
        program = os.path.join(folder, "pixfuse")
        if os.path.isfile(program):
            # Python ignores these, and the program would inherit that.
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            os.execv(program, [program, *sys.argv[1:]])
    sys.exit("pixfuse: the package lacks its program: install it again")
