"""The checksum that POSIX `cksum` prints, which is the only one that every such system has."""

import zlib

_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Cksum:
    """It has zlib's polynomial, with the bits of each byte and of the result in reverse order."""

    def __init__(self) -> None:
        self.size = 0
        self._crc = 0xFFFFFFFF

    def add(self, data: bytes) -> None:
        self.size += len(data)
        self._crc = zlib.crc32(data.translate(_REVERSED_BITS), self._crc)

    def __str__(self) -> str:
        """The CRC and the size."""
        length = self.size.to_bytes((self.size.bit_length() + 7) // 8, "little")
        crc = zlib.crc32(length.translate(_REVERSED_BITS), self._crc)
        return f"{int(f'{crc:032b}'[::-1], 2)} {self.size}"
