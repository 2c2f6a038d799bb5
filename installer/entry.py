"""The script that the frozen `dinotty` runs. A first argument selects one of its side programs."""

import sys

if sys.argv[1:2] == ["--holder"]:
    from dinotty_platform.holder.__main__ import main as hold

    hold(sys.argv[2])
elif sys.argv[1:2] == ["--sandbox"]:
    from dinotty_platform.sandbox.__main__ import main as sandbox

    sys.exit(sandbox(*sys.argv[2:]))
elif sys.argv[1:2] == ["--cat"]:
    from dinotty_platform.cat import main as cat

    cat(sys.argv[2:])
else:
    from dinotty.cli.main import main

    sys.exit(main())
