"""How much time a written time stands for: 17:35 is a whole minute, and a date a whole day."""

import re

_TIME_OF_DAY = re.compile(r".{8,10}[T ]([0-9:]*)([.,])?", re.IGNORECASE)
# By the number of digits in the time of day.
_MILLISECONDS = {0: 86_400_000, 2: 3_600_000, 4: 60_000, 6: 1000}


def last_unit_ms(iso_time: str) -> int:
    clock = _TIME_OF_DAY.match(iso_time)
    if clock and clock[2]:
        return 1
    return _MILLISECONDS.get(len(clock[1].replace(":", "")) if clock else 0, 1)
