"""Shows what ten times the input costs, as Markdown. Start-up is left out, as it would flatter.

Usage: python benchmarks/scaling.py

Needs clang-19 and lld-19, to build binaries with many symbols.
"""

import gc
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

from mac_artifact_check import api

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures" / "macho"
LINK = "ld64.lld-19 -arch arm64 -platform_version macos 11.0 14.0".split()  # noqa: SIM905


def write_wheel(folder, members, name="demo"):
    with zipfile.ZipFile(folder / f"{name}-1-cp312-cp312-macosx_11_0_arm64.whl", "w") as wheel:
        for path, content in members.items():
            wheel.writestr(path, content, zipfile.ZIP_DEFLATED)


def link(folder, output, assembly, *flags):
    compiler = ["clang-19", "-target", "arm64-apple-macos11", "-x", "assembler", "-c", "-"]
    subprocess.run([*compiler, "-o", "a.o"], input=assembly, text=True, cwd=folder, check=True)
    subprocess.run([*LINK, "a.o", "-o", output, *flags], cwd=folder, check=True)
    return (folder / output).read_bytes()


def wheels(folder, count):
    for index in range(count):
        write_wheel(folder, {"demo/ext.so": (FIXTURES / "ext.so").read_bytes()}, f"demo{index}")


def members(folder, count):
    write_wheel(folder, {f"demo/m{index}.py": f"x = {index}\n" for index in range(count)})


def broken_binaries(folder, count):
    extension = (FIXTURES / "ext-homebrew.so").read_bytes()
    write_wheel(folder, {f"demo/p{index}/ext.so": extension for index in range(count)})


def symbols(folder, count):
    names = [f"_symbol_{index}" for index in range(count)]
    defined = "".join(f".globl {name}\n{name}: ret\n" for name in names)
    used = ".globl _PyInit_ext\n_PyInit_ext: ret\n.data\n" + "".join(f".quad {n}\n" for n in names)
    library = link(folder, "a.dylib", defined, "-dylib", "-install_name", "@loader_path/a.dylib")
    extension = link(folder, "ext.so", used, "-bundle", "a.dylib")
    write_wheel(folder, {"demo/a.dylib": library, "demo/ext.so": extension})


def seconds(build, count):
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), count)
        times = []
        for _ in range(3):
            start = time.process_time()
            api.check(f"{folder}/*.whl")
            times.append(time.process_time() - start)
    return min(times)


def main():
    gc.set_threshold(200_000)  # as the command line does
    print("| Input | From | To | Cost |\n|---|---|---|---|")
    for build, count in ((wheels, 50), (members, 5000), (broken_binaries, 200), (symbols, 10_000)):
        ratio = seconds(build, 10 * count) / seconds(build, count)
        name = build.__name__.replace("_", " ")
        print(f"| {name} | {count:,} | {10 * count:,} | {ratio:.1f}× |")


if __name__ == "__main__":
    main()
