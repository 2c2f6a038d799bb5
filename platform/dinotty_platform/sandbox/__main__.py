"""`python -m dinotty_platform.sandbox` enters a sandbox or, inside one, tries its guards."""

import sys


def main(role: str, *arguments: str) -> int:
    if role == "enter":
        from dinotty_platform.sandbox.entry import enter

        return enter()
    from dinotty_platform.sandbox.attempts import report

    report(*arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
