import os
import sys

from tui.cli.main import main

if __name__ == "__main__":
    # `-m` puts the working folder first on the path, where the user's modules would hide ours.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(os.path.abspath(__file__))):
        del sys.path[0]
    main()
