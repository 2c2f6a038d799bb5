"""`python -m dinotty` is the same program as `dinotty`."""

import sys

from dinotty.cli.main import main

sys.exit(main())
