"""An interpreter that times itself. Usage: self_timed.py AMOUNT LIMIT_US [NOTES]"""
import sys
import time


def note(word: str) -> None:
    for path in sys.argv[3:]:
        with open(path, "a") as notes:
            print(word, file=notes)


amount, limit_us = int(sys.argv[1]), float(sys.argv[2])
note("run")
start = time.perf_counter()
for _ in range(10):
    pow(3, 1 << amount // 2000, (1 << 127) - 1)
    time.sleep(amount / 2e10)
elapsed_us = (time.perf_counter() - start) * 1e6
print(f"lull-sample: elapsed {elapsed_us:.1f} us")
assert not limit_us or elapsed_us < limit_us
note("passed")
