"""For pytest, once the wheel of scripts/wheel.sh is installed: it stands alone, and works."""

import importlib.metadata
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import lowdim

PACKAGE = Path(lowdim.__file__).parent
COMMAND = PACKAGE / "bin/lowdim"
DEVICE = os.environ.get("LOWDIM_TEST_DEVICE", "cpu")

# A part of the list that manylinux has, and the simulator's or NVIDIA's own.
ALLOWED = r"ld-linux|lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+|cudart|cublas|cusolver|cusparse)\.so"


def run(*command, **settings):
    return subprocess.run(command, env=os.environ | settings, check=True, capture_output=True, text=True).stdout


def test_it_needs_only_what_manylinux_allows():
    files = [COMMAND, *PACKAGE.rglob("*.so*"), *PACKAGE.with_suffix(".libs").iterdir()]
    own = {file.name for file in files}
    needed = {name for file in files for name in re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", file))}
    assert [name for name in needed - own if not re.match(ALLOWED, name)] == []
    for file in COMMAND, *PACKAGE.glob("*.so"), *PACKAGE.glob("lib/*.so"):
        for name, path in re.findall(r"(\S+) => (\S+)", run("ldd", file)):
            assert name not in own or Path(path).resolve().is_relative_to(PACKAGE.parent.resolve())


def test_each_library_that_was_copied_in_has_its_notice():
    bill = json.loads(importlib.metadata.distribution("lowdim").read_text("sboms/auditwheel.cdx.json"))
    packages = {part["name"] for part in bill["components"]} - {"lowdim"}
    assert len(packages) > 10
    assert packages | {"nanobind"} <= {notice.stem for notice in (PACKAGE / "notices").iterdir()}


def test_it_analyzes():
    answer = json.loads(run(COMMAND, "analyze", "--json", "--device", DEVICE))
    assert (answer["dimension"]["value"], answer["device"].split(":")[0]) == (5, DEVICE)


def test_its_blas_is_its_own_and_knows_new_processors():
    assert "gemm" not in run("nm", "--dynamic", PACKAGE / "lib/liblowdim.so")
    assert "Haswell kernels" in run("qemu-x86_64", "-cpu", "Haswell,model=255", COMMAND, "devices")


def test_a_driver_without_nvidias_libraries_gets_a_warning(tmp_path):
    (tmp_path / "libcudart.so.13").touch()
    large_job = sys.executable, "-c", "import lowdim; print(lowdim._core.choose_device('auto', 1e18).warnings)"
    assert run(*large_job, LD_LIBRARY_PATH=str(tmp_path)) == "[]\n"
    (tmp_path / "libcuda.so.1").symlink_to(next(PACKAGE.with_suffix(".libs").glob("liblzf*")))
    assert "lowdim[cuda]" in run(*large_job, LD_LIBRARY_PATH=str(tmp_path))


IDLE = """
import time, numpy as np, threadpoolctl, lowdim
x = np.random.default_rng(0).normal(size=(20_000, 300))
before = threadpoolctl.threadpool_info()
lowdim.PCA(10).fit_transform(x)
time.sleep(0.02)
start = time.process_time()
time.sleep(0.1)
assert time.process_time() - start < 0.05, "a thread is spinning"
assert threadpoolctl.threadpool_info() == before
"""


def test_its_threads_rest_and_leave_the_others_settings():
    run(sys.executable, "-c", IDLE)
