"""The script that the frozen `dinotty` runs."""

import sys

from dinotty.cli.main import main

sys.exit(main())
