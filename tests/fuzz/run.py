"""Fuzz one group of parsers: `python tests/fuzz/run.py TARGET SECONDS`.

TARGET is events, bots, shell or inputs. It needs `pip install atheris`. An input that crashes, or
takes five seconds or 1 GB, is saved in the current folder. Give that file in place of SECONDS to
try it again. Its first byte picks the reader.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["gitreview"]):
    from targets import TARGETS


def main():
    if len(sys.argv) != 3 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    readers, extent = list(TARGETS[sys.argv[1]].values()), sys.argv[2]

    def read(data):
        if data:
            readers[data[0] % len(readers)].read(data[1:])

    if not extent.isdecimal():
        read(Path(extent).read_bytes())
        return
    # libFuzzer ends the process itself, so nothing here could remove the folder.
    corpus = Path(tempfile.mkdtemp(prefix="gitreview-fuzz-"))
    for kind, reader in enumerate(readers):
        for number, sample in enumerate(reader.samples):
            (corpus / f"{kind}-{number}").write_bytes(bytes([kind]) + sample)
    limits = [f"-max_total_time={extent}", "-timeout=5", "-rss_limit_mb=1024", "-max_len=16384"]
    atheris.Setup([sys.argv[0], str(corpus), *limits, "-print_final_stats=1"], read)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
